import { useState } from "react";
import type { Network } from "@/api/generated";
import { Checkbox } from "@/components/Checkbox";
import { FieldRow, TextField } from "@/components/Field";
import { ItemList } from "@/features/options/ItemList";
import { NamesField } from "@/features/options/ListFields";
import { OptionsForm } from "@/features/options/OptionsForm";
import { hostsFault, privateAddressesFault } from "@/lib/faults";
import { t } from "@/lib/text";

type Groups = Network["groups"];
type Group = { name: string; hosts: string[] };

export function NetworkForm() {
  return (
    <OptionsForm
      section="network"
      title={t("Network")}
      lead={t(
        "Policy judges each host. Loopback, private and link-local addresses are refused as well, unless they are listed here.",
      )}
    >
      {(network, set) => (
        <>
          <NamesField
            label={t("Private addresses to allow")}
            hint={t(
              "Names, addresses or ranges, separated by commas. A name or address may have a port.",
            )}
            fault={privateAddressesFault(network.allow_private)}
            items={network.allow_private}
            onItems={(allow_private) => set({ ...network, allow_private })}
          />
          <Checkbox
            label={t("Use my package managers' registries")}
            hint={t(
              "The registries that pip, uv, npm, cargo and Go are set to use here are also used in the sandbox, unless they need a login.",
            )}
            checked={!network.ignore_registries}
            onChecked={(isUsed) => set({ ...network, ignore_registries: !isUsed })}
          />
          <HostGroups groups={network.groups} onGroups={(groups) => set({ ...network, groups })} />
        </>
      )}
    </OptionsForm>
  );
}

const toGroups = (rows: Group[]): Groups =>
  Object.fromEntries(rows.map(({ name, hosts }) => [name.trim(), hosts]));

function HostGroups({ groups, onGroups }: { groups: Groups; onGroups: (groups: Groups) => void }) {
  // Rows can share a name while it is being typed, which an object cannot hold.
  const [typed, setTyped] = useState<Group[]>([]);
  const isCurrent = JSON.stringify(toGroups(typed)) === JSON.stringify(groups);
  const rows = isCurrent ? typed : Object.entries(groups).map(([name, hosts]) => ({ name, hosts }));
  const isTaken = (name: string) =>
    name !== "" && rows.filter((row) => row.name.trim() === name.trim()).length > 1;

  function change(changed: Group[]) {
    setTyped(changed);
    onGroups(toGroups(changed));
  }

  return (
    <ItemList noun={t("host group")} items={rows} blank={{ name: "", hosts: [] }} onItems={change}>
      {({ name, hosts }, changeRow) => (
        <FieldRow>
          <TextField
            label={t("Group name")}
            required
            hint={t("One grant can cover a whole group.")}
            fault={isTaken(name) ? t("Another group has this name.") : undefined}
            value={name}
            onValue={(text) => changeRow({ name: text })}
          />
          <NamesField
            label={t("Hosts")}
            placeholder="packages.example.com"
            hint={t("Separated by commas.")}
            fault={hostsFault(hosts)}
            items={hosts}
            onItems={(items) => changeRow({ hosts: items })}
          />
        </FieldRow>
      )}
    </ItemList>
  );
}
