import type { JSX } from "preact";
import type { Check } from "../api.gen";
import { Some } from "../ui/Paging";
import { Text } from "../ui/Text";
import { Badge } from "../ui/Verdict";
import { ItemLink } from "./ItemLink";

/** Expectations, judged. A broken one leads to the calls behind it. */
export function Checks({ of }: { of: readonly Check[] }): JSX.Element {
  return (
    <div class="rows">
      <Some of={of}>
        {(check) => (
          <div class="row check">
            <Badge verdict={check.verdict} />
            <div class="stack tight grow">
              {check.why.length > 0 && (
                <strong class="prose">
                  <Text of={check.why} />
                </strong>
              )}
              <p class="prose">
                <span class="faint">Want </span>
                <Text of={check.want} />
              </p>
              {check.got.length > 0 && (
                <p class="prose">
                  <span class="faint">Got </span>
                  <Text of={check.got} />
                </p>
              )}
              {check.evidence.length > 0 && (
                <p class="pointers">
                  <span class="faint">See</span>
                  <Some of={check.evidence} first={5}>
                    {(pointer) => <ItemLink item={pointer.item} label={pointer.label} />}
                  </Some>
                </p>
              )}
              <code class="place">{check.place}</code>
            </div>
          </div>
        )}
      </Some>
    </div>
  );
}
