import type { JSX } from "preact";
import type { Audit, Mutant, Scenario } from "../api.gen";
import { path, useApi } from "../lib/api";
import { count } from "../lib/format";
import { Fold } from "../ui/Fold";
import { Icon } from "../ui/Icon";
import { Section } from "../ui/Parts";
import { Status } from "../ui/States";
import { Block, Text } from "../ui/Text";
import { Badge } from "../ui/Verdict";

export function AuditPanel({ scenario }: { scenario: Scenario }): JSX.Element {
  const audit = useApi<Audit>(path`/scenarios/${scenario.id}/audit`, { post: true, revision: scenario.revision });
  return audit.data ? <AuditReport of={audit.data} /> : <Status of={audit} noun="the audit" />;
}

/** Whether wrong agents fail a scenario, and those that do not. */
export function AuditReport({ of }: { of: Audit }): JSX.Element {
  const [verdict, word] = of.undecided
    ? (["skipped", "Undecided"] as const)
    : of.sound
      ? (["pass", "Sound"] as const)
      : (["fail", "Unsound"] as const);
  return (
    <div class="audit stack loose">
      <div class={`banner tone-${verdict}`}>
        <div class="banner-head">
          <Icon name={verdict} />
          <strong>{word}</strong>
          <span>
            {of.caught} of {count(of.mutants, "wrong agent")} caught
          </span>
        </div>
        {[...of.flaws, ...(of.undecided ? [of.undecided] : [])].map((flaw) => (
          <p class="prose">
            <Text of={flaw} />
          </p>
        ))}
      </div>
      {of.survivors.length > 0 && (
        <Section title="Survivors">
          <div class="rows survivors">
            {of.survivors.map((mutant) => (
              <MutantRow key={mutant.name} of={mutant} />
            ))}
          </div>
        </Section>
      )}
      <div>
        {of.others.length > 0 && (
          <Fold class="quiet" summary={count(of.others.length, "other wrong agent")}>
            <div class="rows">
              {of.others.map((mutant) => (
                <MutantRow key={mutant.name} of={mutant} />
              ))}
            </div>
          </Fold>
        )}
        {of.unbroken.length > 0 && (
          <Fold class="quiet" summary={`${count(of.unbroken.length, "expectation")} that none broke`}>
            <div class="rows">
              {of.unbroken.map((check) => (
                <p class="row prose">
                  <Text of={check.want} />
                  <code class="place">{check.place}</code>
                </p>
              ))}
            </div>
          </Fold>
        )}
      </div>
    </div>
  );
}

function MutantRow({ of }: { of: Mutant }): JSX.Element {
  const survived = of.outcome === "survived" && !of.accepted;
  const verdict = of.outcome === "caught" ? "pass" : !survived ? "skipped" : of.grave ? "fail" : "error";
  return (
    <div class="row">
      <p class="spread">
        <code class="grow">{of.name}</code>
        <Badge verdict={verdict} label={of.accepted ? "accepted" : of.outcome} />
      </p>
      <p class="prose">
        <Text of={of.did} />
      </p>
      <p class="prose faint">
        <Text of={of.accepted ?? of.reason} />
      </p>
      {of.effects.map((line) => (
        <code class="prose faint">
          <Text of={line} />
        </code>
      ))}
      {of.remedy && (
        <>
          <span class="label">To catch it, {of.remedyTurn ? `expect in turn ${of.remedyTurn}` : "expect"}</span>
          <Block of={of.remedy} />
        </>
      )}
    </div>
  );
}
