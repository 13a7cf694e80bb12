import { createContext } from "preact";
import { useState } from "preact/hooks";
import { amended, go, type Route, whole } from "../lib/route";

/** The item of the transcript that the evidence points at. */
export interface Spot {
  item: number | undefined;
  /** Grows at each request, so that asking for the same item again shows it again. */
  asked: number;
  show: (item: number) => void;
}

export const Spotlight = createContext<Spot>({ item: undefined, asked: 0, show: () => undefined });

export function useSpot(route: Route, reveal: () => void): Spot {
  const [asked, setAsked] = useState(0);
  const show = (item: number): void => {
    go(amended({ item, page: undefined }));
    reveal();
    setAsked(asked + 1);
  };
  return { item: whole(route, "item"), asked, show };
}
