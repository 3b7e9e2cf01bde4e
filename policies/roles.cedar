// An example with roles: everyone reads, admins write to the database, and nobody deletes files.
// Give a run its role with `--context role=admin`, or in the Context field of a new run.

@id("everyone-reads")
permit (principal, action in [Action::"read_file", Action::"list_files", Action::"find_files", Action::"search_files"], resource);

@id("admins-write-database")
permit (principal, action == Action::"write_database", resource)
when { context.session has role && context.session.role == "admin" };

@id("never-delete")
forbid (principal, action == Action::"delete_file", resource);
