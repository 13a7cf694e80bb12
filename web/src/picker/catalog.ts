import type { Catalog } from "../api.gen";
import { type Answer, always, path, useApi } from "../lib/api";
import { type Params, query, type Route, type TextName } from "../lib/route";

const keys: TextName[] = ["q", "suite", "group", "disposition", "role", "claim", "parity"];

/** The parameters of a route that narrow the list. They follow a person from scenario to scenario. */
export function filtersOf(route: Route): Params {
  return Object.fromEntries(keys.map((key) => [key, route.params.get(key) ?? undefined]));
}

export const noFilters: Params = Object.fromEntries(keys.map((key) => [key, undefined]));

export function useCatalog(route: Route): Answer<Catalog> {
  return useApi<Catalog>(path`/scenarios` + query(filtersOf(route)), { poll: always });
}
