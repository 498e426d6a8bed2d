import { useQuery } from "@tanstack/react-query";
import { operationQuery } from "../api/queries.ts";
import { Picker } from "../ui/picker.tsx";

const FRESH_MS = 60_000;

export function ModelPicker({ value, onPick }: { value?: string | null; onPick(model: string): void }) {
  const { data } = useQuery({ ...operationQuery("models.list", {}), staleTime: FRESH_MS });
  return data && <Picker label="Model" value={value ?? data.default} choices={data.models} onPick={onPick} />;
}
