import { queryOptions, useSuspenseQuery } from "@tanstack/react-query";
import { call, type Output } from "./client.ts";

async function listUsers(cursor?: string): Promise<Output<"users.list">["users"]> {
  const { users, nextCursor } = await call("users.list", { cursor, limit: 1000 });
  return nextCursor ? [...users, ...(await listUsers(nextCursor))] : users;
}

export const usersQuery = queryOptions({ queryKey: ["users.list"], queryFn: () => listUsers() });

export function useUsers() {
  const { data } = useSuspenseQuery(usersQuery);
  return data.toSorted((left, right) => left.name.localeCompare(right.name));
}
