import { useEffect, useRef, useState } from "react";

export function useWasSeen<Box extends HTMLElement>() {
  const box = useRef<Box>(null);
  const [wasSeen, setSeen] = useState(false);
  useEffect(() => {
    if (wasSeen || !box.current) return undefined;
    const observer = new IntersectionObserver((entries) =>
      setSeen(entries.some((entry) => entry.isIntersecting)),
    );
    observer.observe(box.current);
    return () => observer.disconnect();
  }, [wasSeen]);
  return [box, wasSeen] as const;
}
