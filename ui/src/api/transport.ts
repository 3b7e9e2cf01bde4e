import { Channel, invoke } from "@tauri-apps/api/core";
import type { Commands, Problem, Update } from "./generated";

/** Tauri's own failures are strings; everything else is a `Problem` already. */
export function toProblem(error: unknown): Problem {
  if (typeof error === "object" && error !== null && "code" in error && "remedy" in error)
    return error as Problem;
  return { code: "usage", message: String(error), remedy: null };
}

async function request<Result>(command: string, args?: Record<string, unknown>): Promise<Result> {
  try {
    return await invoke<Result>(command, args);
  } catch (error) {
    throw toProblem(error);
  }
}

export function call<Name extends keyof Commands>(name: Name, params: Commands[Name]["params"]) {
  return request<Commands[Name]["result"]>("call", { name, params });
}

export function subscribe(onUpdates: (updates: Update[]) => void) {
  return request<null>("subscribe", { channel: new Channel<Update[]>(onUpdates) });
}

export function pickFolder() {
  return request<string | null>("pick_folder");
}

export function openPluginFolder() {
  return request<null>("open_plugin_folder");
}

export function openLocalPort(port: number) {
  return request<null>("open_local_port", { port });
}

/** Resolves once the person has signed in, in their browser. */
export function signIn(server: string) {
  return request<null>("sign_in", { server });
}

export function pickSavePath(suggested: string) {
  return request<string | null>("pick_save_path", { suggested });
}
