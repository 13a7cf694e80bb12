import type { JSX } from "preact";
import type { Node } from "../api.gen";
import { Fold } from "../ui/Fold";
import { Some } from "../ui/Paging";
import { Text } from "../ui/Text";

/** An observation of a desktop: the app, its window and the window's elements. */
export function Tree({ of }: { of: Node }): JSX.Element {
  const line = (
    <span class="prose">
      <span class="role">{of.role}</span> <Text of={of.label} />
      {of.value && (
        <span class="node-value">
          {" "}
          = “<Text of={of.value} />”
        </span>
      )}{" "}
      <span class="faint">{[of.id, ...of.states].filter(Boolean).join(" · ")}</span>
    </span>
  );
  if (of.children.length === 0) return <div class="node leaf">{line}</div>;
  return (
    <Fold open class="node" summary={line}>
      <Some of={of.children} first={200}>
        {(child) => <Tree of={child} />}
      </Some>
    </Fold>
  );
}
