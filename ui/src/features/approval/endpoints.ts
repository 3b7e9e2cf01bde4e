import type { Endpoint } from "@/api/generated";
import { endpoint } from "@/lib/format";

/** Every host that a connection asks about. An older version's draft has no `others`. */
export const endpointsOf = ({ host, port, others = [] }: Endpoint & { others?: Endpoint[] }) =>
  [{ host, port }, ...others].map(endpoint);
