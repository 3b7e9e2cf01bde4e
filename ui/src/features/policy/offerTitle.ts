import type { Offer } from "@/api/generated";
import { engineText } from "@/lib/engineText";

/** A rule that tests a command's words has them as its title, and they are the agent's. */
export const offerTitle = ({ title, text }: Pick<Offer, "title" | "text">) =>
  /context\.command\.(program|text)/.test(text) ? title : engineText(title);
