import type { ComponentChildren, JSX } from "preact";
import type { Item, Trial, Turn } from "../api.gen";
import { worldName } from "../lib/format";
import { Icon } from "../ui/Icon";
import { Badge } from "../ui/Verdict";
import { Entry } from "./Entry";
import { tallied } from "./Outcome";

interface Props {
  trial: Trial;
  /** All of the trial's items, or one page of them. */
  items: readonly Item[];
  onTurn: (turn: Turn) => void;
  /** What follows the items of the last turn, such as a message on its way. */
  children?: ComponentChildren;
}

export function Transcript({ trial, items, onTurn, children }: Props): JSX.Element {
  const first = items[0]?.index ?? 0;
  const end = first + items.length;
  const here = (turn: Turn): boolean =>
    turn.first === turn.end ? turn.first >= first && turn.end <= end : turn.first < end && turn.end > first;
  const world = worldName(trial.world);
  return (
    <div class="transcript">
      {trial.turns.filter(here).map((turn) => (
        <div key={turn.number} class="turn" data-turn={turn.number}>
          <h2 class="turn-name">
            Turn {turn.number}
            {turn.number === 0 && " · Seed"}
            {turn.first < first && " · continued"}
          </h2>
          {turn.number === 0 && turn.first === turn.end && (
            <p class="card act strip">
              <Icon name="world" />
              <span class="who">{world}</span> opened in its seeded state
            </p>
          )}
          {items.slice(Math.max(0, turn.first - first), turn.end - first).map((item) => (
            <Entry key={item.index} item={item} world={world} />
          ))}
          {turn.verdict !== "pending" && turn.end <= end && (
            <button type="button" class="turn-end" id={`turn-${turn.number}`} onClick={() => onTurn(turn)}>
              <span class="unseen">Turn {turn.number}: </span>
              <Badge verdict={turn.verdict} />
              <span>{tallied(turn.counts)}</span>
              <Icon name="arrow" />
            </button>
          )}
        </div>
      ))}
      {children}
    </div>
  );
}
