import type { JSX } from "preact";

export interface Choice<T> {
  id: T;
  label: string;
  /** A number of denials or failures, which is shown unless it is zero. */
  alarm?: number;
}

interface Props<T> {
  label: string;
  choices: readonly Choice<T>[];
  chosen: T;
  onChoose: (id: T) => void;
}

/** One stop for the Tab key, within which the arrows choose. */
function roving<T>({ choices, chosen, onChoose }: Props<T>) {
  return (event: KeyboardEvent): void => {
    const at = choices.findIndex((choice) => choice.id === chosen);
    const to = { ArrowRight: at + 1, ArrowLeft: at - 1, Home: 0, End: -1 }[event.key];
    if (to === undefined || !(event.currentTarget instanceof HTMLElement)) return;
    const index = (to + choices.length) % choices.length;
    const choice = choices[index];
    event.preventDefault();
    event.currentTarget.querySelectorAll("button")[index]?.focus();
    if (choice) onChoose(choice.id);
  };
}

function Label<T>({ label, alarm }: Choice<T>): JSX.Element {
  return (
    <>
      {label}
      {alarm ? <span class="alarm">{alarm}</span> : null}
    </>
  );
}

/** The page's one tab list. Its panel has the id "panel". */
export function Tabs<T extends string>(props: Props<T>): JSX.Element {
  return (
    <div class="tabs" role="tablist" aria-label={props.label} onKeyDown={roving(props)}>
      {props.choices.map((choice) => (
        <button
          key={choice.id}
          type="button"
          role="tab"
          id={`tab-${choice.id}`}
          aria-controls="panel"
          aria-selected={choice.id === props.chosen}
          tabIndex={choice.id === props.chosen ? 0 : -1}
          onClick={() => props.onChoose(choice.id)}
        >
          <Label {...choice} />
        </button>
      ))}
    </div>
  );
}

export function Segments<T extends string>(props: Props<T>): JSX.Element {
  return (
    <div class="segments" role="radiogroup" aria-label={props.label}>
      {props.choices.map((choice) => (
        <label key={choice.id}>
          <input
            type="radio"
            name="segment"
            value={choice.id}
            checked={choice.id === props.chosen}
            onChange={() => props.onChoose(choice.id)}
          />
          <Label {...choice} />
        </label>
      ))}
    </div>
  );
}
