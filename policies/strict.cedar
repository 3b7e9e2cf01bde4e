// The agent may read. Everything else asks.

// The file editor is also judged as the file tool that it stands for, so its changes ask.
@id("read-workspace")
permit (
  principal,
  action in [Action::"read_file", Action::"list_files", Action::"find_files", Action::"search_files", Action::"sandbox_file_editor"],
  resource
);

@id("everything-else-asks")
@requireApproval
permit (principal, action, resource)
unless {
  action in [Action::"read_file", Action::"list_files", Action::"find_files", Action::"search_files", Action::"sandbox_file_editor",
             Action::"skills", Action::"retrieve_offloaded_content"]
};

// A connected agent has no sandbox, and can name any file on this computer.
@id("outside-folder-asks")
@requireApproval
permit (principal, action, resource)
when { context.sandbox.kind == "connected" && context has file && context.file.outside };

@id("read-skills-and-results")
permit (principal, action in [Action::"skills", Action::"retrieve_offloaded_content"], resource);

// Files that this rule covers are also left out of the working copy, and held back on Apply.
// `context.file` is in lower case.
@id("no-secrets")
forbid (principal, action, resource)
when {
  context has file &&
  (["env", "pem", "key", "p12", "pfx", "jks", "keystore", "ppk", "tfstate", "kubeconfig"]
     .contains(context.file.extension) ||
   [".netrc", "_netrc", ".pypirc", ".pgpass", ".git-credentials", ".vault-token", "kubeconfig"]
     .contains(context.file.name) ||
   context.file.name like ".env.*" || context.file.name like ".env-*" || context.file.name like ".env_*" ||
   context.file.name like "*.tfstate.*" ||
   context.file.name like "*id_rsa" || context.file.name like "*id_ecdsa" || context.file.name like "*id_ed25519" ||
   ((context.file.name like "id_rsa*" || context.file.name like "id_ecdsa*" || context.file.name like "id_ed25519*") &&
    context.file.extension != "pub") ||
   context.file.path like "*.ssh/*" || context.file.path like "*.aws/credentials" ||
   context.file.path like "*.kube/config" || context.file.path like "*.docker/config.json")
}
unless {
  context.file.fixture ||
  ["example", "sample", "template", "dist"].contains(context.file.extension) ||
  context.file.name like "*example.env" || context.file.name like "*sample.env" ||
  context.file.name like "*-example" || context.file.name like "*-sample" || context.file.name like "*-template" ||
  context.file.name like "*_example" || context.file.name like "*_sample" || context.file.name like "*_template"
};
