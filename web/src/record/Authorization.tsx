import type { JSX } from "preact";
import type { Item, RecordAuthorization } from "../api.gen";
import { Some } from "../ui/Paging";
import { Names } from "../ui/Parts";
import { Badge } from "../ui/Verdict";
import { ItemLink } from "./ItemLink";

export function Decision({
  of,
  redactions,
}: {
  of: RecordAuthorization;
  redactions: string[] | undefined;
}): JSX.Element {
  const lists = [
    ["Missing", of.missing],
    ["Granted", of.granted],
    ["Redacted", redactions],
  ] as const;
  return (
    <div class="decision">
      <p>
        <Badge verdict={of.allowed ? "pass" : "fail"} label={of.allowed ? "Allowed" : "Denied"} />{" "}
        <code class="faint">{of.reason}</code>
      </p>
      {lists.map(
        ([name, names = []]) =>
          names.length > 0 && (
            <p key={name}>
              <span class="faint">{name}</span> <Names of={names} />
            </p>
          ),
      )}
    </div>
  );
}

/** The gate's decision on each call, each leading to the call. */
export function Decisions({ items }: { items: readonly Item[] }): JSX.Element {
  const weighed = items.filter((item) => item.call?.authorization);
  if (weighed.length === 0) return <p class="none">No call came before the gate.</p>;
  return (
    <div class="rows">
      <Some of={weighed}>
        {({ index, call, redactions }) =>
          call?.authorization && (
            <div key={index} class="row">
              <ItemLink item={index} label={call.tool} number={call.number} />
              <Decision of={call.authorization} redactions={redactions} />
            </div>
          )
        }
      </Some>
    </div>
  );
}
