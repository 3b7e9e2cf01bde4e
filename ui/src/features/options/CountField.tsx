import { useState } from "react";
import { TextField } from "@/components/Field";

const MOST = 1_000_000_000;

type Props = {
  label: string;
  hint?: string;
  placeholder?: string;
  min: number;
  required?: boolean;
  count: number | null;
  onCount: (count: number | null) => void;
};

export function CountField({ count, onCount, ...props }: Props) {
  // A required count has no empty value,
  // but its field must be clearable on the way to another number.
  const [isCleared, setCleared] = useState(false);
  return (
    <TextField
      type="number"
      max={MOST}
      {...props}
      value={isCleared ? "" : (count ?? "")}
      onBlur={() => setCleared(false)}
      onValue={(text) => {
        setCleared(text === "");
        onCount(text === "" ? null : Number(text));
      }}
    />
  );
}
