import type { ComponentChildren, JSX } from "preact";
import type { Activity, Fact, Item, Text as Spans, Trial, Variant } from "../api.gen";
import { worldName } from "../lib/format";
import { amended, go, oneOf, type Route, type Word, whole } from "../lib/route";
import { type Choice, Tabs } from "../ui/Choices";
import { Fold } from "../ui/Fold";
import { Some } from "../ui/Paging";
import { Facts, Section } from "../ui/Parts";
import { Block } from "../ui/Text";
import { Badge } from "../ui/Verdict";
import { Decisions } from "./Authorization";
import { Checks } from "./Checks";
import { Entries, StateDiff } from "./Diff";
import { Exposure } from "./Exposure";
import { Seed } from "./Seed";

// The activity is a part of the chat page, not a tab here.
type View = Exclude<Word<"view">, "activity">;

/** The tab that a route names. It names none if it is for the transcript. */
export function viewOf(route: Route): View | undefined {
  const view = oneOf(route, "view");
  return view === "activity" ? undefined : view;
}

interface Props {
  route: Route;
  about: { context: Fact[]; system: Spans; source?: Spans };
  /** Absent for a scenario that has not been run. */
  trial: Trial | undefined;
  items: readonly Item[];
  /** The content of a fifth tab, for a scenario. */
  audit?: ComponentChildren;
}

/** The evidence beside a scenario or a stored trial. */
export function Inspector({ route, about, trial, items, audit }: Props): JSX.Element {
  const choices: Choice<View>[] = [
    { id: "context", label: "Context" },
    { id: "authorization", label: "Authorization", alarm: trial?.whole.counts.denied ?? 0 },
    { id: "diff", label: "Diff" },
    { id: "parity", label: "Verdict", alarm: trial?.failures.length ?? 0 },
  ];
  if (audit) choices.push({ id: "audit", label: "Audit" });
  const view = choices.find((choice) => choice.id === viewOf(route))?.id ?? "context";
  const panel = (): ComponentChildren => {
    if (view === "audit") return audit;
    if (view === "context") return <Context about={about} trial={trial} />;
    if (!trial) return <p class="none">Run the scenario to see this.</p>;
    if (view !== "authorization")
      return <ByTurn trial={trial} chosen={whole(route, "turn")} show={view === "diff" ? changes : verdicts} />;
    return (
      <>
        {trial.denials && (
          <Section title="Denied in the whole trial">
            <Decisions items={trial.denials} />
          </Section>
        )}
        {items.length < trial.items && <p class="none">For the calls on this page of the transcript.</p>}
        <Decisions items={items} />
      </>
    );
  };
  return (
    <>
      <Tabs label="Evidence" choices={choices} chosen={view} onChoose={(id) => go(amended({ view: id }))} />
      <div
        key={view}
        class="panel scroll stack loose"
        id="panel"
        role="tabpanel"
        aria-labelledby={`tab-${view}`}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        tabIndex={0}
      >
        {panel()}
      </div>
    </>
  );
}

function Context({ about, trial }: Pick<Props, "about" | "trial">): JSX.Element {
  const last = trial?.turns.at(-1);
  return (
    <>
      <div class="machine">
        <Facts of={about.context} />
      </div>
      {trial && last && (
        <Section title={`Exposure in turn ${last.number}`}>
          <Exposure of={last.exposure} world={worldName(trial.world)} />
        </Section>
      )}
      {trial && trial.seed.length > 0 && (
        <Section title="State after the seed">
          <Seed of={trial.seed} />
        </Section>
      )}
      <div>
        {about.system.length > 0 && (
          <Fold class="quiet" summary="System prompt">
            <Block of={about.system} />
          </Fold>
        )}
        {about.source && (
          <Fold class="quiet" summary="Source">
            <Block of={about.source} />
          </Fold>
        )}
      </div>
    </>
  );
}

function changes(of: Activity): JSX.Element {
  return (
    <>
      <StateDiff of={of} />
      {of.wakes.length > 0 && (
        <>
          <span class="label">Wakes</span>
          <Entries of={of.wakes} />
        </>
      )}
    </>
  );
}

function verdicts(of: Activity): JSX.Element {
  return of.checks.length ? <Checks of={of.checks} /> : <p class="none">No expectation of its own.</p>;
}

function ByTurn({
  trial,
  chosen,
  show,
}: {
  trial: Trial;
  chosen: number | undefined;
  show: (of: Activity) => JSX.Element;
}): JSX.Element {
  const fold = (name: string, of: Activity, open: boolean, variant?: Variant): JSX.Element => (
    <Fold
      key={name}
      class="group"
      open={open}
      summary={
        <>
          <strong class="grow">{name}</strong>
          <Badge verdict={(variant ?? of).verdict} label={variant?.outcome} />
        </>
      }
    >
      {show(of)}
    </Fold>
  );
  return (
    <div class="stack">
      {fold("Whole trial", trial.whole, chosen === undefined, trial.variant)}
      <Some of={trial.turns} first={50 + trial.turns.findIndex((turn) => turn.number === chosen)}>
        {(turn) =>
          fold(
            `Turn ${turn.number}`,
            turn,
            turn.number === chosen || (chosen === undefined && turn.verdict !== "pass" && turn.verdict !== "unchecked"),
          )
        }
      </Some>
    </div>
  );
}
