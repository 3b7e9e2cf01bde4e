// Strict: the agent may read. Everything else asks.

// The file editor is also judged as the file tool that it stands for, so its changes ask.
@id("read-workspace")
permit (
  principal,
  action in [Action::"read_file", Action::"list_files", Action::"search_files", Action::"sandbox_file_editor"],
  resource
);

@id("everything-else-asks")
@requireApproval
permit (principal, action, resource)
unless {
  action in [Action::"read_file", Action::"list_files", Action::"search_files", Action::"sandbox_file_editor",
             Action::"skills", Action::"retrieve_offloaded_content"]
};

@id("read-skills-and-results")
permit (principal, action in [Action::"skills", Action::"retrieve_offloaded_content"], resource);

// Files that this rule covers are also left out of the working copy, and held back on Apply.
@id("no-secrets")
forbid (principal, action, resource)
when {
  context.input has path &&
  (context.input.path == ".env" || context.input.path like "*/.env" ||
   context.input.path like ".env.*" || context.input.path like "*/.env.*" ||
   context.input.path like "*.pem" || context.input.path like "*.key" ||
   context.input.path like "*.p12" || context.input.path like "*.pfx" ||
   context.input.path like "*id_rsa" || context.input.path like "*id_ecdsa" ||
   context.input.path like "*id_ed25519" || context.input.path like "*.ssh/*" ||
   context.input.path like "*.netrc" || context.input.path like "*.pypirc" ||
   context.input.path like "*.git-credentials" || context.input.path like "*.aws/credentials")
}
unless {
  context.input.path like "*.example" || context.input.path like "*.sample" ||
  context.input.path like "*.template" || context.input.path like "*.dist"
};
