import type { JSX } from "preact";
import type { Grid, Run, Show } from "../api.gen";
import { exported, path, useApi } from "../lib/api";
import { moment } from "../lib/format";
import { amended, go, oneOf, type Route, wordsOf } from "../lib/route";
import { Frame } from "../shell/Frame";
import { Pager, pageOf, Some } from "../ui/Paging";
import { Facts } from "../ui/Parts";
import { Status } from "../ui/States";
import { Text } from "../ui/Text";
import { Badge } from "../ui/Verdict";
import { GridTable } from "./Grid";
import { RatePlot } from "./RatePlot";
import { RepeatPlot } from "./RepeatPlot";
import { Progress } from "./Tally";

const shows = wordsOf("show");
const showNames: Record<Show, string> = { all: "All", failing: "Not passing", flaky: "Flaky" };

export function RunPage({ route }: { route: Route }): JSX.Element {
  const answer = useApi<Run>(path`/runs/${route.id}`, { poll: ({ done, planned }) => done < planned });
  const run = answer.data;
  const show = oneOf(route, "show") ?? "all";
  const grid = useApi<Grid>(run && path`/runs/${run.id}/grid?page=${pageOf(route)}&show=${show}`, {
    progress: run?.done,
  });
  return (
    <Frame
      title={`Run ${run?.id ?? route.id}`}
      section="runs"
      runState={answer.error || grid.error ? "failed" : grid.data ? "settled" : "pending"}
    >
      <div class="scroll">
        <div class="column wide">
          <div class="stack tight">
            <p class="faint">
              {!exported && (
                <>
                  <a href="#/runs">Runs</a> /{" "}
                </>
              )}
              {run && moment(run.started)}
            </p>
            <div class="toolbar">
              <h1 class="title">
                Run <code>{run?.id ?? route.id}</code>
              </h1>
              {run && <Badge verdict={run.verdict} />}
            </div>
          </div>
          <Status of={answer} noun="the run" />
          {run && (
            <>
              <div class="sheet padded summary">
                <Progress run={run} />
                <Facts of={run.facts} />
              </div>
              {run.notes.length > 0 && (
                <div class="stack tight notes">
                  <Some of={run.notes} first={5}>
                    {(note) => (
                      <p class="notice tone-skipped">
                        <span class="prose">
                          <Text of={note} />
                        </span>
                      </p>
                    )}
                  </Some>
                </div>
              )}
              <div class="plots">
                <RatePlot scores={run.scores} />
                <RepeatPlot scores={run.scores} />
              </div>
              <div class="toolbar">
                <h2>Trials</h2>
                <div class="chips grow">
                  {shows.map((id) => (
                    <button
                      key={id}
                      type="button"
                      class={`chip${id === show ? " chosen" : ""}`}
                      data-show={id}
                      aria-pressed={id === show}
                      onClick={() => go(amended({ show: id, page: undefined }))}
                    >
                      {showNames[id]}
                    </button>
                  ))}
                </div>
                {grid.latest && <Pager of={grid.latest} noun="row" />}
              </div>
              {grid.latest && !grid.error ? <GridTable of={grid.latest} /> : <Status of={grid} noun="the trials" />}
            </>
          )}
        </div>
      </div>
    </Frame>
  );
}
