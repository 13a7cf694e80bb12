import type { JSX } from "preact";
import type { Scenario } from "../api.gen";
import type { Answer } from "../lib/api";
import { Empty, Status } from "../ui/States";

/** Stands for a scenario that is on its way, or that does not exist. */
export function NoScenario({ id, answer }: { id: string; answer: Answer<Scenario> }): JSX.Element {
  if (answer.error?.code === "not_found") {
    return (
      <Empty icon="search">
        <h1>Unknown scenario</h1>
        <p>{answer.error.message}</p>
        <a href="#/">See all scenarios</a>
      </Empty>
    );
  }
  return (
    <div class="column">
      <h1 class="unseen">{id}</h1>
      <Status of={answer} noun="the scenario" />
    </div>
  );
}
