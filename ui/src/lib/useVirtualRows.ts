import { useVirtualizer } from "@tanstack/react-virtual";
import { useLayoutEffect, useRef } from "react";

const END_SLACK_PX = 24;

type Options = { count: number; rowHeight: (index: number) => number; followEnd?: boolean };

/**
 * Rows of varying height, of which only the visible ones are drawn.
 * With `followEnd`, new rows scroll into view for as long as the reader stays at the end.
 */
export function useVirtualRows({ count, rowHeight, followEnd = false }: Options) {
  const scroller = useRef<HTMLDivElement>(null);
  const content = useRef<HTMLDivElement>(null);
  const isFollowing = useRef(followEnd);
  const virtualizer = useVirtualizer({
    count,
    getScrollElement: () => scroller.current,
    estimateSize: rowHeight,
    overscan: 8,
    useFlushSync: false,
  });
  // While following, the virtualizer's corrections would read as the reader scrolling up.
  virtualizer.shouldAdjustScrollPositionOnItemSizeChange = (row) =>
    !isFollowing.current && row.end <= (virtualizer.scrollOffset ?? 0);

  useLayoutEffect(() => {
    const element = scroller.current;
    if (!followEnd || !element || !content.current) return undefined;
    let lastTop = 0;
    const notePosition = () => {
      const isAtEnd = element.scrollHeight - element.scrollTop - element.clientHeight < END_SLACK_PX;
      if (isAtEnd || element.scrollTop < lastTop) isFollowing.current = isAtEnd;
      lastTop = element.scrollTop;
    };
    const observer = new ResizeObserver(() => {
      if (!isFollowing.current) return;
      element.scrollTop = element.scrollHeight;
      lastTop = element.scrollTop;
    });
    observer.observe(element);
    observer.observe(content.current);
    element.addEventListener("scroll", notePosition, { passive: true });
    return () => {
      observer.disconnect();
      element.removeEventListener("scroll", notePosition);
    };
  }, [followEnd]);

  return {
    scroller,
    scrollToRow: (index: number) => virtualizer.scrollToIndex(index),
    contentProps: { ref: content, style: { position: "relative", height: virtualizer.getTotalSize() } as const },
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
