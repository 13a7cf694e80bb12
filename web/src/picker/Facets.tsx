import type { JSX } from "preact";
import type { Facet, Option } from "../api.gen";
import { amended, replace } from "../lib/route";
import { Fold } from "../ui/Fold";
import { Icon } from "../ui/Icon";

function toggle(facet: Facet, option: Option): void {
  const chosen = facet.options.filter((other) => (other === option ? !other.selected : other.selected));
  replace(amended({ [facet.key]: chosen.map((other) => other.value).join(",") }));
}

export function Facets({ of }: { of: Facet[] }): JSX.Element {
  return (
    <>
      {of.map((facet) => (
        <Fold key={facet.key} class={`facet facet-${facet.key}`} summary={facet.label}>
          {facet.options.map((option) => (
            <button
              key={option.value}
              type="button"
              class="option"
              data-value={option.value}
              aria-pressed={option.selected}
              disabled={option.count === 0 && !option.selected}
              onClick={() => toggle(facet, option)}
            >
              <span class="tick">{option.selected && <Icon name="pass" />}</span>
              <span class="grow">{option.label}</span>
              <span class="faint">{option.count}</span>
            </button>
          ))}
        </Fold>
      ))}
    </>
  );
}

/** The chosen options, each of which a click removes. */
export function Chips({ of }: { of: Facet[] }): JSX.Element {
  return (
    <>
      {of.flatMap((facet) =>
        facet.options
          .filter((option) => option.selected)
          .map((option) => (
            <button
              key={`${facet.key} ${option.value}`}
              type="button"
              class="chip chosen"
              aria-label={`Remove ${facet.label}: ${option.label}`}
              onClick={() => toggle(facet, option)}
            >
              {facet.label}: {option.label}
              <Icon name="fail" />
            </button>
          )),
      )}
    </>
  );
}
