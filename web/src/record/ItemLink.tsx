import type { JSX } from "preact";
import { useContext } from "preact/hooks";
import type { Text as Spans } from "../api.gen";
import { Text } from "../ui/Text";
import { Spotlight } from "./spotlight";

/** Leads to an item of the transcript, and opens it. */
export function ItemLink({
  item,
  label,
  number,
}: {
  item: number;
  label: Spans;
  number?: number | undefined;
}): JSX.Element {
  const { show } = useContext(Spotlight);
  return (
    <button type="button" class="link item-link" onClick={() => show(item)}>
      {number && <span class="faint">{number} </span>}
      <Text of={label} />
    </button>
  );
}
