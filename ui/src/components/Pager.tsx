import { t } from "@/lib/text";
import { Button } from "./Button";

type Props = { page: number; hasOlder: boolean; onPage: (page: number) => void };

/** For a list with the newest first. Pages count from 0. */
export function Pager({ page, hasOlder, onPage }: Props) {
  if (page === 0 && !hasOlder) return null;

  function turn(to: number) {
    onPage(to);
    document.querySelector(".page")?.scrollTo(0, 0);
  }

  return (
    <div className="spread">
      <Button disabled={page === 0} repeats onClick={() => turn(page - 1)}>
        {t("Newer")}
      </Button>
      <span className="muted">{t("Page {{page}}", { page: page + 1 })}</span>
      <Button disabled={!hasOlder} repeats onClick={() => turn(page + 1)}>
        {t("Older")}
      </Button>
    </div>
  );
}
