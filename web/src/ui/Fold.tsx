import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { Icon } from "./Icon";

interface Props {
  summary: ComponentChildren;
  /** Whether it starts open. It follows this again whenever it changes. */
  open?: boolean;
  class?: string;
  children: ComponentChildren;
}

/** A disclosure. What it hides is not rendered, which keeps long records quick. */
export function Fold({ summary, open = false, class: kind = "", children }: Props): JSX.Element {
  const [shown, setShown] = useState(open);
  useLayoutEffect(() => setShown(open), [open]);
  return (
    <div class={`fold ${kind}`}>
      <button type="button" class="fold-head" aria-expanded={shown} onClick={() => setShown(!shown)}>
        <Icon name="chevron" />
        {summary}
      </button>
      {shown && <div class="fold-body">{children}</div>}
    </div>
  );
}
