export function number(n: number): string {
  return n.toLocaleString("en-US");
}

export function count(n: number, noun: string): string {
  return `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
}

export function moment(time: string): string {
  return new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

/** What the page calls a world where the world itself acts. */
export function worldName(kind: string): string {
  return kind === "control-plane" ? "Control plane" : "World";
}
