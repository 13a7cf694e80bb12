import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { Activity, Item, Trial } from "../api.gen";
import { worldName } from "../lib/format";
import { amended, go, oneOf, type Route, whole } from "../lib/route";
import { tallied } from "../record/Outcome";
import { Fold } from "../ui/Fold";
import { Icon } from "../ui/Icon";
import { Badge } from "../ui/Verdict";
import { filterNames, filters, Sections } from "./Sections";

interface Props {
  route: Route;
  trial: Trial | undefined;
  items: Item[];
  onBack: (turn: number | undefined) => void;
}

/** What each turn did to the world, and last, the chat as a whole. */
export function ActivityPanel({ route, trial, items, onBack }: Props): JSX.Element {
  const filter = oneOf(route, "filter");
  const turns = trial?.turns ?? [];
  const shown = (turns.find((turn) => turn.number === whole(route, "turn")) ?? turns.at(-1))?.number;
  const world = worldName(trial?.world ?? "");
  const list = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const group = list.current?.querySelector<HTMLElement>(`[data-turn="${shown}"]`);
    // The turn before stays in sight, which shows that there are others.
    if (group) list.current?.scrollTo(0, group.offsetTop - 140);
  }, [shown]);
  return (
    <>
      <div class="activity-head">
        <div class="spread">
          <h2 class="grow">Activity</h2>
          <button type="button" class="button back" onClick={() => onBack(shown)}>
            <Icon name="back" />
            Back to chat
          </button>
        </div>
        <div class="chips">
          {filters.map((id) => (
            <button
              key={id}
              type="button"
              class={`chip${id === filter ? " chosen" : ""}`}
              data-filter={id}
              aria-pressed={id === filter}
              onClick={() => go(amended({ filter: id === filter ? undefined : id }))}
            >
              {id === "control" ? world : filterNames[id]}
            </button>
          ))}
        </div>
      </div>
      <div class="panel scroll stack" ref={list}>
        {turns.map((turn) => (
          <div key={turn.number} data-turn={turn.number}>
            <Fold
              class="group"
              open={turn.number === shown}
              summary={<Summary name={`Turn ${turn.number}`} of={turn} />}
            >
              <Sections
                of={turn}
                exposure={turn.exposure}
                seed={turn.number === 0 ? trial?.seed : undefined}
                items={items.slice(turn.first, turn.end)}
                world={world}
                filter={filter}
              />
            </Fold>
          </div>
        ))}
        {trial && turns.length > 0 && (
          <Fold class="group session" summary={<Summary name="Session" of={trial.whole} />}>
            <Sections of={trial.whole} items={items} world={world} filter={filter} />
          </Fold>
        )}
      </div>
    </>
  );
}

function Summary({ name, of }: { name: string; of: Activity }): JSX.Element {
  return (
    <>
      <strong>{name}</strong>
      <span class="faint grow clip">{of.verdict !== "pending" && tallied(of.counts)}</span>
      <Badge verdict={of.verdict} />
    </>
  );
}
