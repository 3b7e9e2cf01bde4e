import { defaultRangeExtractor, type Range, useVirtualizer } from "@tanstack/react-virtual";
import { useCallback, useLayoutEffect, useRef } from "react";

const END_SLACK_PX = 24;
/** So many rows overflow any window, so that a scroll event corrects the offset. */
const SURELY_SCROLLING_ROWS = 80;
const PAST_THE_END_PX = 30_000_000;

type Options = {
  count: number;
  rowHeight: (index: number) => number;
  followEnd?: boolean;
  kept?: number;
};

/**
 * Rows of varying height, of which only the visible ones are drawn.
 * With `followEnd`, new rows scroll into view for as long as the reader stays at the end.
 * The `kept` row is drawn even out of sight, since it would take the focus with it.
 */
export function useVirtualRows({ count, rowHeight, followEnd = false, kept }: Options) {
  const scroller = useRef<HTMLDivElement>(null);
  const content = useRef<HTMLDivElement>(null);
  const isFollowing = useRef(followEnd);
  const rangeExtractor = useCallback(
    (range: Range) => {
      const drawn = defaultRangeExtractor(range);
      if (kept === undefined || kept >= range.count || drawn.includes(kept)) return drawn;
      return [...drawn, kept].sort((a, b) => a - b);
    },
    [kept],
  );
  const virtualizer = useVirtualizer({
    count,
    getScrollElement: () => scroller.current,
    estimateSize: rowHeight,
    overscan: 4,
    // Or the first rows would be drawn only to be scrolled away.
    initialOffset: followEnd && count > SURELY_SCROLLING_ROWS ? PAST_THE_END_PX : 0,
    rangeExtractor,
    useFlushSync: false,
  });
  // While following, the virtualizer's corrections would read as the reader scrolling up.
  virtualizer.shouldAdjustScrollPositionOnItemSizeChange = (row) =>
    !isFollowing.current && row.end <= (virtualizer.scrollOffset ?? 0);

  useLayoutEffect(() => {
    const element = scroller.current;
    if (!followEnd || !element || !content.current) return undefined;
    const position = () => ({
      top: element.scrollTop,
      range: element.scrollHeight - element.clientHeight,
    });
    let last = position();
    const onScroll = () => {
      const now = position();
      if (now.range - now.top < END_SLACK_PX && now.top >= last.top) isFollowing.current = true;
      // A row that shrinks pulls the position up too, but it also changes the range.
      else if (now.top < last.top && now.range === last.range) isFollowing.current = false;
      last = now;
    };
    const onWheel = (event: WheelEvent) => {
      if (event.deltaY < 0 && element.scrollTop > 0) isFollowing.current = false;
    };
    const observer = new ResizeObserver(() => {
      if (isFollowing.current) element.scrollTop = element.scrollHeight;
      last = position();
    });
    observer.observe(element);
    observer.observe(content.current);
    element.addEventListener("scroll", onScroll, { passive: true });
    element.addEventListener("wheel", onWheel, { passive: true });
    return () => {
      observer.disconnect();
      element.removeEventListener("scroll", onScroll);
      element.removeEventListener("wheel", onWheel);
    };
  }, [followEnd]);

  return {
    scroller,
    scrollToRow(index: number, align: "auto" | "center" = "auto") {
      if (index < count - 1) isFollowing.current = false;
      virtualizer.scrollToIndex(index, { align });
    },
    contentProps: {
      ref: content,
      style: { position: "relative", height: virtualizer.getTotalSize() } as const,
    },
    rows: virtualizer.getVirtualItems().map(({ index, start }) => ({
      index,
      props: {
        ref: virtualizer.measureElement,
        "data-index": index,
        style: { position: "absolute", top: start, left: 0, width: "100%" } as const,
      },
    })),
  };
}
