import type { JSX } from "preact";
import type { Exposure as Exposed, Offer } from "../api.gen";
import { Fold } from "../ui/Fold";
import { Names } from "../ui/Parts";

/** The tools that an agent was offered, those kept from it, and what only the world can do. */
export function Exposure({ of, world }: { of: Exposed; world: string }): JSX.Element {
  const kinds: [string, number, JSX.Element][] = [
    ["Always tools", of.always.length, <Names of={of.always} />],
    ["Optional tools", of.optional.length, <Offers of={of.optional} verb="unlocked by" />],
    ["Withheld", of.withheld.length, <Offers of={of.withheld} verb="needs" />],
    [`${world}, no tool`, of.worldOwned.length, <Names of={of.worldOwned} />],
  ];
  return (
    <div class="exposure">
      {kinds.map(
        ([name, size, list]) =>
          size > 0 && (
            <Fold
              key={name}
              class="quiet"
              summary={
                <>
                  <span class="grow">{name}</span>
                  <span class="faint">{size}</span>
                </>
              }
            >
              {list}
            </Fold>
          ),
      )}
    </div>
  );
}

function Offers({ of, verb }: { of: Offer[]; verb: string }): JSX.Element {
  return (
    <div class="stack tight">
      {of.map(({ tool, claims, reason }) => (
        <p key={tool}>
          <code>{tool}</code>{" "}
          <span class="faint">
            {claims.length ? (
              <>
                {verb} <Names of={claims} />
              </>
            ) : (
              <code>{reason}</code>
            )}
          </span>
        </p>
      ))}
    </div>
  );
}
