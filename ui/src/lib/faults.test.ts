import { expect, test } from "vitest";
import {
  addressFault,
  amountFault,
  hostsFault,
  policyNameFault,
  privateAddressesFault,
  variableFault,
} from "./faults";

const CASES: [string, (text: string) => string | undefined, string[], string[]][] = [
  [
    "an address",
    addressFault,
    ["", "http://127.0.0.1:8080/v1", " https://example.com "],
    ["example.com", "localhost:11434", "http://", "https://a b", "ftp://example.com"],
  ],
  [
    "a variable",
    variableFault,
    ["", "BRAVE_API_KEY", "my_key2"],
    ["tvly-abc123", "BSAx7Kq2mN9pLw4Rt8Yv3Zc6Hd1", "abcdef0123456789abcdef0123456789", "$KEY"],
  ],
  ["an amount", amountFault, ["", "$3", "1,50", "1,200.50", ".5", "2 USD"], ["ten", "-1", "1.2.3"]],
  [
    "a host",
    (text) => hostsFault([text]),
    ["example.com", "db", "10.0.0.1"],
    ["https://example.com", "example.com/path", "example.com:443", "300.1.1.1"],
  ],
  [
    "a private address",
    (text) => privateAddressesFault([text]),
    ["db:5432", "10.0.0.0/8", "fd00::/8", "::1", "[::1]:80", "192.168.1.20:8080"],
    ["10.0.0.0/99", "http://db", "db:99999", "db/8"],
  ],
  [
    "a policy's name",
    (text) => policyNameFault(text, ["strict", "Mine"]),
    ["stricter", "내 규칙"],
    ["Strict", " mine ", "a/b"],
  ],
];

test.each(CASES)("%s is checked", (_, fault, good, bad) => {
  expect(good.filter((text) => fault(text))).toEqual([]);
  expect(bad.filter((text) => !fault(text))).toEqual([]);
});
