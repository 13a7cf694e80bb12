import type { ComponentChildren, JSX } from "preact";
import type { Fact, Text as Spans } from "../api.gen";
import { Text } from "./Text";

export function Section({ title, children }: { title: string; children: ComponentChildren }): JSX.Element {
  return (
    <section class="section">
      <h2>{title}</h2>
      {children}
    </section>
  );
}

export function Facts({ of }: { of: readonly Fact[] }): JSX.Element {
  return (
    <dl class="facts">
      {of.map((fact) => (
        <div key={fact.label}>
          <dt>{fact.label}</dt>
          <dd class="prose">
            <Text of={fact.value} />
          </dd>
        </div>
      ))}
    </dl>
  );
}

/** Machine names, such as tools or claims. */
export function Names({ of }: { of: readonly string[] }): JSX.Element {
  return (
    <span class="names">
      {of.map((name) => (
        <code key={name}>{name}</code>
      ))}
    </span>
  );
}

/** A scenario's title under its id. The id stands in for a title that is missing. */
export function Heading({ id, title }: { id: string; title: Spans }): JSX.Element {
  return (
    <div class="heading grow" data-scenario={id}>
      {title.length > 0 && <code class="faint">{id}</code>}
      <h1>{title.length ? <Text of={title} /> : id}</h1>
    </div>
  );
}
