import type { ComponentChildren, JSX } from "preact";
import type { Catalog } from "../api.gen";
import { count } from "../lib/format";
import { Icon } from "../ui/Icon";
import { Text } from "../ui/Text";

interface Props {
  title: string;
  catalog: Catalog | undefined;
  linkTo: (id: string) => string;
  children: ComponentChildren;
}

/** Stands in the centre until a scenario is picked. */
export function Welcome({ title, catalog, linkTo, children }: Props): JSX.Element {
  return (
    <div class="column welcome">
      <h1>{title}</h1>
      <p class="lead">{children}</p>
      {catalog && (
        <>
          <h2>Start with one of {count(catalog.total, "scenario")}</h2>
          {catalog.examples.map((example) => (
            <a key={example.id} class="example" href={linkTo(example.id)}>
              <span class="grow">
                <strong>
                  <Text of={example.title} />
                </strong>
                <span class="faint">
                  <code>{example.id}</code> · {example.world} · {count(example.turns, "turn")}
                </span>
              </span>
              <Icon name="arrow" />
            </a>
          ))}
        </>
      )}
    </div>
  );
}
