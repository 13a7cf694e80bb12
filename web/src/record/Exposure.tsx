import type { JSX } from "preact";
import type { RecordExposure, RecordUnlocked, RecordWithheld } from "../api.gen";
import { Fold } from "../ui/Fold";
import { Names } from "../ui/Parts";

/** The tools that an agent was offered, those kept from it, and what only the world can do. */
export function Exposure({ of, world }: { of: RecordExposure; world: string }): JSX.Element {
  const { always = [], optional = [], withheld = [], world_owned: acts = [] } = of;
  const kinds: [string, number, JSX.Element][] = [
    ["Always tools", always.length, <Names of={always} />],
    ["Optional tools", optional.length, <Offers of={optional} />],
    ["Withheld", withheld.length, <Offers of={withheld} />],
    [`${world}, no tool`, acts.length, <Names of={acts} />],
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

function Offers({ of }: { of: Partial<RecordUnlocked & RecordWithheld>[] }): JSX.Element {
  return (
    <div class="stack tight">
      {of.map(({ tool, grants, missing, reason }) => (
        <p key={tool}>
          <code>{tool}</code>{" "}
          <span class="faint">
            {grants ? "unlocked by " : missing ? "needs " : <code>{reason}</code>}
            <Names of={grants ?? missing ?? []} />
          </span>
        </p>
      ))}
    </div>
  );
}
