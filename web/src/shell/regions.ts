import { useLayoutEffect, useState } from "preact/hooks";

/** A region's name is also the id of its element. */
export type Region = "picker" | "main" | "evidence";

/** F6 or Control+Period moves to the next region, and with Shift to the one before. */
export function useRegionKeys(reveal: ((region: Region) => void) | undefined): void {
  useLayoutEffect(() => {
    const cycle = (event: KeyboardEvent): void => {
      if (event.key !== "F6" && !(event.ctrlKey && event.code === "Period")) return;
      if (document.querySelector("dialog[open]")) return;
      event.preventDefault();
      const present = (["picker", "main", "evidence"] as const).filter((id) => document.getElementById(id));
      const at = present.findIndex((id) => document.getElementById(id)?.contains(document.activeElement));
      const next = present.at(event.shiftKey ? Math.max(at, 0) - 1 : (at + 1) % present.length);
      if (!next) return;
      const element = document.getElementById(next);
      if (element && getComputedStyle(element).visibility === "hidden") {
        reveal?.(next);
        requestAnimationFrame(() => element.focus());
      } else element?.focus();
    };
    addEventListener("keydown", cycle);
    return () => removeEventListener("keydown", cycle);
  }, [reveal]);
}

/** The region that a narrow screen shows: the route's, until the person picks another. */
export function useRegion(routed: Region, place: string): [Region, (region: Region) => void] {
  const [region, setRegion] = useState(routed);
  useLayoutEffect(() => setRegion(routed), [routed, place]);
  return [region, setRegion];
}
