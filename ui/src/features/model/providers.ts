import type { Api } from "@/api/generated";
import { t } from "@/lib/text";

export type Provider = { label: string; name: string; api: Api; address: string };

export const OTHER: Provider = { label: t("Other"), name: "", api: "openai-chat", address: "" };
export const ANTHROPIC: Provider = {
  label: "Anthropic",
  name: "anthropic",
  api: "anthropic",
  address: "https://api.anthropic.com/v1",
};

export const BEDROCK: Provider = {
  label: "Amazon Bedrock",
  name: "bedrock",
  api: "bedrock",
  address: "",
};
export const SUGGESTED_BEDROCK_MODEL = "us.anthropic.claude-sonnet-4-6";

/** What "Other" can speak. */
export const FORMATS = {
  "openai-chat": "OpenAI chat",
  "openai-responses": "OpenAI Responses",
  anthropic: "Anthropic Messages",
};

export const PROVIDERS: Provider[] = [
  ANTHROPIC,
  {
    label: "OpenAI",
    name: "openai",
    api: "openai-responses",
    address: "https://api.openai.com/v1",
  },
  BEDROCK,
  { label: "Ollama", name: "ollama", api: "openai-chat", address: "http://127.0.0.1:11434/v1" },
  {
    label: "llama.cpp",
    name: "llama-cpp",
    api: "openai-chat",
    address: "http://127.0.0.1:8080/v1",
  },
  { label: "vLLM", name: "vllm", api: "openai-chat", address: "http://127.0.0.1:8000/v1" },
  {
    label: "OpenRouter",
    name: "openrouter",
    api: "openai-chat",
    address: "https://openrouter.ai/api/v1",
  },
  {
    label: "Gemini",
    name: "gemini",
    api: "openai-chat",
    address: "https://generativelanguage.googleapis.com/v1beta/openai",
  },
  OTHER,
];
