"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import type { ModelPrices } from "@truetap/protocol";
import { Field, FormDialog, formText, Input } from "@truetap/ui";
import type { ReactNode } from "react";
import { Loaded } from "@/components/loaded";
import { useTRPC } from "@/lib/api";

const KINDS = ["input", "output"] as const;

function readPrices(form: FormData, models: readonly string[]): ModelPrices {
  return models.flatMap((model, index) => {
    const [input, output] = KINDS.map((kind) => formText(form, `${kind}-${index}`));
    if (!input && !output) return [];
    if (!input || !output) throw new Error(`Give both prices of ${model}, or neither.`);
    return { model, input: Number(input), output: Number(output) };
  });
}

export function PricesDialog({ models, onClose }: { models: string[]; onClose(): void }): ReactNode {
  const trpc = useTRPC();
  const query = useQuery(trpc.sweeps.prices.queryOptions(undefined, { gcTime: 0 }));
  const save = useMutation(trpc.sweeps.setPrices.mutationOptions());
  const others = query.data?.filter(({ model }) => !models.includes(model));
  return (
    <FormDialog
      title="Model prices"
      description="US dollars for a million tokens. They apply to every sweep, old ones included."
      action="Save prices"
      disabled={!others}
      onClose={onClose}
      onSubmit={async (form) => save.mutateAsync({ prices: [...(others ?? []), ...readPrices(form, models)] })}
    >
      <Loaded query={query} what="the prices">
        {(prices) =>
          models.map((model, index) => (
            <div key={model} className="grid grid-cols-2 gap-3">
              {KINDS.map((kind) => (
                <Field key={kind} label={`${model}, ${kind}`}>
                  <Input
                    name={`${kind}-${index}`}
                    type="number"
                    min={0}
                    step="any"
                    defaultValue={prices.find((price) => price.model === model)?.[kind]}
                  />
                </Field>
              ))}
            </div>
          ))
        }
      </Loaded>
    </FormDialog>
  );
}
