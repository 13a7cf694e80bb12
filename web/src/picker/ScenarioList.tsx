// biome-ignore-all lint/a11y/useFocusableInteractive: the list holds the focus, by aria-activedescendant
// biome-ignore-all lint/a11y/useKeyWithClickEvents: the list handles the keys of its options
// biome-ignore-all lint/a11y/useSemanticElements: a listbox's groups are not fieldsets
import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import type { Group } from "../api.gen";
import { Icon } from "../ui/Icon";
import { Text } from "../ui/Text";
import { verdictNames } from "../ui/Verdict";

interface Props {
  groups: Group[];
  chosen: string;
  onPick: (id: string) => void;
}

const optionId = (id: string): string => `option-${encodeURIComponent(id)}`;

export function ScenarioList({ groups, chosen, onPick }: Props): JSX.Element {
  const ids = groups.flatMap((group) => group.scenarios.map((scenario) => scenario.id));
  const at = ids.indexOf(chosen);
  useEffect(() => document.getElementById(optionId(chosen))?.scrollIntoView({ block: "nearest" }), [chosen]);
  const move = (event: KeyboardEvent): void => {
    const to = { ArrowDown: at + 1, ArrowUp: at - 1, PageDown: at + 10, PageUp: at - 10, Home: 0, End: ids.length }[
      event.key
    ];
    if (to === undefined) return;
    event.preventDefault();
    const id = ids[Math.max(0, Math.min(ids.length - 1, to))];
    if (id && id !== chosen) onPick(id);
  };
  return (
    <div
      class="listbox"
      role="listbox"
      aria-label="Scenarios"
      tabIndex={0}
      aria-activedescendant={at < 0 ? undefined : optionId(chosen)}
      onKeyDown={move}
    >
      {groups.map((group) => (
        <div key={group.name} role="group" aria-label={group.name}>
          <div class="group-name" aria-hidden="true">
            {group.name}
            {group.topic && ` · ${group.topic}`}
          </div>
          {group.scenarios.map(({ id, title, verdict }) => (
            <div
              key={id}
              id={optionId(id)}
              role="option"
              data-id={id}
              aria-selected={id === chosen}
              onClick={() => onPick(id)}
            >
              <span class="option-title">
                <Text of={title} />
              </span>
              <code>{id}</code>
              <span class={`option-verdict tone-${verdict}`}>
                <Icon name={verdict} />
                {verdictNames[verdict]}
              </span>
            </div>
          ))}
        </div>
      ))}
    </div>
  );
}
