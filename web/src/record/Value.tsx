import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Value } from "../api.gen";
import { Block, Text } from "../ui/Text";

export function Whole({ of }: { of: Value }): JSX.Element {
  return <Block of={of.whole ?? of.line} />;
}

/** A value on one line, which opens if it had to be cut. */
export function Brief({ of }: { of: Value }): JSX.Element {
  const [open, setOpen] = useState(false);
  return (
    <>
      {open ? <Whole of={of} /> : <Text of={of.line} />}
      {of.whole && (
        <button type="button" class="link expand" aria-expanded={open} onClick={() => setOpen(!open)}>
          {open ? "Less" : "More"}
        </button>
      )}
    </>
  );
}
