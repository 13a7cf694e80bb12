import type { JSX } from "preact";
import type { Point, Score } from "../api.gen";
import { Fold } from "../ui/Fold";
import { series } from "./RatePlot";

const y = (share: number): string => `${(1 - share) * 100}%`;

function last(points: readonly Point[]): string {
  const point = points.at(-1);
  return point ? `${point.allLabel} at k = ${point.k}` : "";
}

/** pass^k: the chance that an agent passes a scenario k times out of k. */
export function RepeatPlot({ scores }: { scores: Score[] }): JSX.Element {
  const most = Math.max(0, ...scores.map((score) => score.byK.at(-1)?.k ?? 0));
  // Beyond ten, the points thin out as 20, 50, 100, which a logarithmic axis spaces evenly.
  const x = (k: number): string => `${(most > 10 ? Math.log(k) / Math.log(most) : (k - 1) / (most - 1)) * 100}%`;
  const ticks = (scores.find((score) => score.byK.at(-1)?.k === most)?.byK ?? []).filter(
    ({ k }) => most <= 10 || /^[125]0*$/.test(String(k)),
  );
  return (
    <section class="sheet padded plot repeats">
      <h2>
        pass^k <span class="faint">the chance that all of k trials pass</span>
      </h2>
      {most < 2 ? (
        <p class="none">
          This needs repeated trials. Run with <code>--trials 5</code> to see how reliable an agent is.
        </p>
      ) : (
        <>
          <svg class="curves" aria-hidden="true">
            {[0, 0.5, 1].map((share) => (
              <g key={share}>
                <line class="track" x1="0" x2="100%" y1={y(share)} y2={y(share)} />
                <text x="-10" y={y(share)} dy="4" text-anchor="end">
                  {share * 100}%
                </text>
              </g>
            ))}
            {ticks.map(({ k }) => (
              <text key={k} x={x(k)} y="100%" dy="20" text-anchor="middle">
                {k}
              </text>
            ))}
            {scores.map((score, i) => (
              <g key={score.name} class={series(i)}>
                {score.byK.map((point, j) => {
                  const from = score.byK[j - 1] ?? point;
                  return (
                    <g key={point.k}>
                      <line class="curve" x1={x(from.k)} y1={y(from.all)} x2={x(point.k)} y2={y(point.all)} />
                      <circle cx={x(point.k)} cy={y(point.all)} r="4" />
                    </g>
                  );
                })}
              </g>
            ))}
          </svg>
          <div>
            {scores.map(({ name, byK, floor }, i) => (
              <Fold
                key={name}
                class={`quiet ${series(i)}`}
                summary={
                  <>
                    <span class="swatch" />
                    <code class="grow">{name}</code>
                    <span class="faint">
                      {[last(byK), floor && `${last(floor.byK)} if the errors were failures`]
                        .filter(Boolean)
                        .join("; ")}
                    </span>
                  </>
                }
              >
                {byK.map((point) => (
                  <p key={point.k} class="faint">
                    k = {point.k}: all pass {point.allLabel}, any passes {point.anyLabel}
                  </p>
                ))}
                {floor?.byK.map((point) => (
                  <p key={point.k} class="faint">
                    k = {point.k}, if the errors were failures: all pass {point.allLabel}, any passes {point.anyLabel}
                  </p>
                ))}
              </Fold>
            ))}
          </div>
        </>
      )}
    </section>
  );
}
