import type { LucideIcon } from "lucide-react";
import { Button, type ButtonProps } from "./Button";

export function IconButton({
  icon: Icon,
  label,
  ...props
}: ButtonProps & { icon: LucideIcon; label: string }) {
  return (
    <Button variant="quiet" title={label} {...props}>
      <Icon size={15} />
      <span className="icon-button-label visually-hidden">{label}</span>
    </Button>
  );
}
