"use client";

import { useSearchParams } from "next/navigation";

type Values<K extends string> = Record<K, string>;

interface UrlState<K extends string> {
  values: Values<K>;
  /** With `push`, Back undoes the change. */
  set(change: Partial<Values<K>>, options?: { push: boolean }): void;
}

/** State that lives in the query string. A value that equals its default is left out of the URL. */
export function useUrlState<K extends string>(defaults: Values<K>): UrlState<K> {
  const params = useSearchParams();
  const values = { ...defaults };
  for (const key in defaults) values[key] = params.get(key) ?? defaults[key];
  return {
    values,
    set(change, options) {
      const url = new URL(location.href);
      for (const key in change) {
        const value = change[key];
        if (value === undefined || value === defaults[key]) url.searchParams.delete(key);
        else url.searchParams.set(key, value);
      }
      // Next follows the History API, and does not ask the server for the page again.
      history[options?.push ? "pushState" : "replaceState"](null, "", url);
    },
  };
}
