import { t } from "@/lib/text";

// The engine checks the same, and the content too. These spare reading a file that cannot be sent.
const MOST_FILES = 8;
const MOST_IMAGE_BYTES = 3_750_000;
const MOST_TEXT_BYTES = 2 ** 20;
const IMAGE_TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp"];

type Described = Pick<File, "name" | "size" | "type">;

export const isImage = (type: string) => IMAGE_TYPES.includes(type);

/** The files that may join those that are `held` already, and a sentence for each refusal. */
export function admit<Offered extends Described>(offered: Offered[], held: number) {
  const fitting = offered.filter((file) => sizeFault(file) === undefined);
  const admitted = fitting.slice(0, Math.max(0, MOST_FILES - held));
  const refusals = offered.flatMap((file) => sizeFault(file) ?? []);
  const leftOut = fitting.length - admitted.length;
  if (leftOut > 0)
    refusals.push(
      t("At most {{most}} files can be attached: {{number}} left out.", {
        most: MOST_FILES,
        number: leftOut,
      }),
    );
  return { admitted, refusals };
}

function sizeFault({ name, size, type }: Described): string | undefined {
  if (isImage(type))
    return size > MOST_IMAGE_BYTES
      ? t("{{name}} is over the 3.75 MB allowed for an image.", { name })
      : undefined;
  return size > MOST_TEXT_BYTES
    ? t("{{name}} is no PNG, JPEG, GIF or WebP image, and is over the 1 MB allowed for text.", {
        name,
      })
    : undefined;
}
