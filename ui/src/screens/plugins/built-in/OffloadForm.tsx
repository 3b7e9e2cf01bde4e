import { CountField } from "../../../features/options/CountField";
import { OptionsForm } from "../../../features/options/OptionsForm";

export function OffloadForm() {
  return (
    <OptionsForm
      section="offload"
      title="Offloading"
      lead="A large result is stored. The model gets a preview, and a tool to fetch ranges or matches."
    >
      {({ above_bytes }, set) => (
        <CountField
          label="Offload results above"
          hint="In bytes. Left empty, only results of plugins and MCP servers are long enough."
          min={1}
          count={above_bytes}
          onCount={(count) => set({ above_bytes: count })}
        />
      )}
    </OptionsForm>
  );
}
