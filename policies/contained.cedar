// Commands run unasked in the sealed copy. What leaves it asks, and so do risky changes to files.
// In your own container or on a host, this is the same as `balanced`.

@id("read-workspace")
permit (principal, action in [Action::"read_file", Action::"list_files", Action::"find_files", Action::"search_files"], resource);

@id("edit-working-copy")
permit (
  principal,
  action in [Action::"write_file", Action::"edit_file", Action::"write_draft", Action::"sandbox_file_editor"],
  resource
);

@id("inside-sealed-copy")
permit (
  principal,
  action in [Action::"sandbox_bash", Action::"run_python", Action::"delete_file", Action::"install_packages"],
  resource
)
when { context.sandbox.contained };

@id("outside-sealed-copy-asks")
@requireApproval
permit (
  principal,
  action in [Action::"sandbox_bash", Action::"run_python", Action::"delete_file", Action::"install_packages"],
  resource
)
unless { context.sandbox.contained };

// Git's settings can name programs, which would then run outside a sealed copy.
@id("git-settings-ask")
@requireApproval
permit (principal, action in [Action::"write_file", Action::"edit_file"], resource)
when {
  context.input.path == ".git" || context.input.path like "*/.git" ||
  context.input.path like ".git/*" || context.input.path like "*/.git/*"
}
unless { context.sandbox.contained };

// In place there is no review between a write and the real file.
@id("real-files-ask")
@requireApproval
permit (principal, action in [Action::"write_file", Action::"edit_file", Action::"write_draft"], resource)
when { context.sandbox.in_place };

// The next three rules judge each file that a step has changed, whatever changed it.

// A test of yours is deleted, or shrinks to less than half of its lines.
@id("losing-tests-asks")
@requireApproval
permit (principal, action == Action::"change_file", resource)
when { context.sandbox.contained && context.input.tracked }
when {
  context.input.kind == "deleted" ||
  (context.input.lines * 2 < context.input.original_lines &&
   context.input.lines < context.input.lines_before)
}
when {
  context.file.path like "test/*" || context.file.path like "*/test/*" ||
  context.file.path like "tests/*" || context.file.path like "*/tests/*" ||
  context.file.path like "testing/*" || context.file.path like "*/testing/*" ||
  context.file.path like "spec/*" || context.file.path like "*/spec/*" ||
  context.file.path like "e2e/*" || context.file.path like "*/e2e/*" ||
  context.file.path like "*__tests__/*" || context.file.path like "*.tests/*" ||
  context.file.name like "test_*" || context.file.name like "test-*" ||
  context.file.name like "test.*" || context.file.name like "tests.*" ||
  context.file.name like "*_test.*" || context.file.name like "*_tests.*" ||
  context.file.name like "*.test.*" || context.file.name like "*-test.*" ||
  context.file.name like "*.spec.*" || context.file.name like "*_spec.*" ||
  context.input.path like "*Test.*" || context.input.path like "*Tests.*" ||
  context.file.name == "conftest.py"
};

@id("deleting-many-files-asks")
@requireApproval
permit (principal, action == Action::"change_file", resource)
when { context.sandbox.contained && context.input.tracked }
when { context.input.kind == "deleted" && context.step.deleted_tracked >= 10 };

// CI, git hooks, and what your editor, shell or package manager runs without being told to.
@id("self-running-files-ask")
@requireApproval
permit (principal, action == Action::"change_file", resource)
when { context.sandbox.contained && !context.input.restored }
when {
  context.input.scripts_changed ||
  context.file.path like "*.github/workflows/*" || context.file.path like "*.github/actions/*" ||
  context.file.path like "*.gitea/workflows/*" || context.file.path like "*.forgejo/workflows/*" ||
  context.file.path like "*.circleci/*" || context.file.path like "*.buildkite/*" ||
  context.file.path like ".ci/*" || context.file.path like "*.gitlab/ci/*" ||
  context.file.path like "*.husky/*" || context.file.path like "*.githooks/*" ||
  context.file.path like "*.vscode/*" || context.file.path like "*.idea/*" ||
  context.file.path like "*.devcontainer/*" || context.file.path like "*.cargo/config*" ||
  context.file.path like "*.claude/*" || context.file.path like "*.codex/*" ||
  context.file.path like "*.cursor/*.json" || context.file.name like "*lefthook*.y*ml" ||
  [".gitlab-ci.yml", ".travis.yml", ".drone.yml", "azure-pipelines.yml", "bitbucket-pipelines.yml",
   "jenkinsfile", ".pre-commit-config.yaml", ".gitmodules", ".envrc", "mise.toml", ".mise.toml",
   ".devcontainer.json", ".mcp.json", ".npmrc", ".yarnrc", ".yarnrc.yml", ".pnpmfile.cjs",
   "setup.py", "sitecustomize.py", "build.rs"].contains(context.file.name)
};

@id("network-asks")
@requireApproval
permit (principal, action == Action::"network_connect", resource);

@id("other-tools-ask")
@requireApproval
permit (principal, action, resource)
unless {
  action in [Action::"read_file", Action::"list_files", Action::"find_files", Action::"search_files",
             Action::"write_file", Action::"edit_file", Action::"write_draft", Action::"sandbox_file_editor",
             Action::"delete_file", Action::"sandbox_bash", Action::"run_python", Action::"network_connect",
             Action::"install_packages", Action::"skills", Action::"retrieve_offloaded_content"]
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
