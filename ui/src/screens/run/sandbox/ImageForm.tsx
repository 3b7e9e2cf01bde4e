import { useState } from "react";
import type { RunSummary } from "../../../api/generated";
import { useCommand } from "../../../api/queries";
import { Button } from "../../../components/Button";
import { TextField } from "../../../components/Field";
import { Form } from "../../../components/Form";
import { ProblemNotice } from "../../../components/Notice";

export function ImageForm({ run }: { run: RunSummary }) {
  const [image, setImage] = useState("");
  const change = useCommand("change_image", () => setImage(""));
  return (
    <Form isBusy={change.isPending} onSubmit={() => change.mutate({ run: run.id, image })}>
      <TextField
        label="Another image"
        hint="Used when the run goes on. The working copy is kept."
        required
        placeholder={run.setup.image}
        value={image}
        onValue={setImage}
        beside={<Button type="submit">Change image</Button>}
      />
      <ProblemNotice problem={change.error} />
    </Form>
  );
}
