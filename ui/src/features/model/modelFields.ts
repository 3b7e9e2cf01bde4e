import type { Api, ModelDraft, ModelSettings, PriceDraft } from "@/api/generated";
import { ANTHROPIC, BEDROCK, OTHER, PROVIDERS, type Provider } from "./providers";

/** The model form as it is typed. */
export type ModelFields = {
  provider: Provider;
  name: string;
  api: Api;
  address: string;
  model: string;
  key: string;
  keyVariable: string;
  region: string;
  awsProfile: string;
  contextWindow: string;
  price: PriceDraft;
};

export function initialFields(saved?: ModelSettings): ModelFields {
  const { name, api, base_url: address } = saved ?? { ...ANTHROPIC, base_url: ANTHROPIC.address };
  const known = PROVIDERS.find((provider) => provider.address === address && provider.api === api);
  const typed = (part: keyof PriceDraft) => String(saved?.price?.[part] ?? "");
  return {
    provider: api === "bedrock" ? BEDROCK : (known ?? OTHER),
    name,
    api,
    // Sent back, the address that follows from a region would stay when the region changes.
    address: api === "bedrock" && isRegionalAddress(address, saved?.region) ? "" : address,
    model: saved?.model ?? "",
    key: "",
    keyVariable: saved?.api_key_env ?? "",
    region: saved?.region ?? "",
    awsProfile: saved?.aws_profile ?? "",
    contextWindow: String(saved?.context_window ?? ""),
    price: {
      input: typed("input"),
      output: typed("output"),
      cache_read: typed("cache_read"),
      cache_write: typed("cache_write"),
    },
  };
}

function isRegionalAddress(address: string, region?: string | null): boolean {
  const named = /^https:\/\/bedrock-runtime\.([a-z0-9-]+)\.amazonaws\.com$/.exec(address)?.[1];
  return named !== undefined && named === (region ?? named);
}

export const hasPrice = (price: PriceDraft) =>
  Object.values(price).some((amount) => amount.trim() !== "");

export function toDraft(fields: ModelFields): ModelDraft {
  const isBedrock = fields.api === "bedrock";
  return {
    name: fields.name,
    api: fields.api,
    base_url: fields.address,
    model: fields.model,
    key: fields.key || null,
    api_key_env: fields.keyVariable.trim() || null,
    region: (isBedrock && fields.region.trim()) || null,
    aws_profile: (isBedrock && fields.awsProfile.trim()) || null,
    context_window: fields.contextWindow === "" ? null : Number(fields.contextWindow),
    price: hasPrice(fields.price) ? fields.price : null,
  };
}
