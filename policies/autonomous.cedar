// Autonomous: anything inside the sandbox runs. Only what leaves it asks.

@id("inside-sandbox")
permit (
  principal,
  action in [Action::"read_file", Action::"list_files", Action::"search_files",
             Action::"write_file", Action::"edit_file", Action::"write_draft", Action::"sandbox_file_editor",
             Action::"delete_file", Action::"sandbox_bash", Action::"run_python"],
  resource
);

@id("leaving-sandbox-asks")
@requireApproval
permit (principal, action, resource)
unless {
  action in [Action::"read_file", Action::"list_files", Action::"search_files",
             Action::"write_file", Action::"edit_file", Action::"write_draft", Action::"sandbox_file_editor",
             Action::"delete_file", Action::"sandbox_bash", Action::"run_python",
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
