package controlplane

// codes lists every error code with which this world refuses a call or an act.
var codes = []string{
	"actor_not_active", "already_exists", "approval_already_resolved", "approval_path_missing", "approval_pending",
	"approval_rejected", "budget_hard_stop", "case_cycle", "checkout_conflict", "checkout_required",
	"checkout_status_unexpected", "company_scope_violation", "content_mismatch", "dependency_cycle",
	"document_revision_conflict", "generic_escape_hatch_disabled", "generic_escape_hatch_target_denied",
	"idempotency_conflict", "idempotency_key_required", "input_invalid", "interaction_already_resolved",
	"interaction_kind_denied_by_policy", "interaction_status_invalid", "interaction_target_missing",
	"interaction_target_stale", "no_work_selected", "not_found", "not_review_participant", "operation_denied_by_policy",
	"plan_not_accepted", "required_claim_denied_by_policy", "routine_archived", "routine_ownership_violation",
	"run_binding_conflict", "run_not_open", "run_not_writable", "secret_value_access_disabled", "self_approval_conflict",
	"service_start_failed", "skill_not_installed", "task_blocked", "task_ownership_violation", "task_scope_violation",
	"task_transition_illegal", "terminal_reconciliation_failed", "terminal_task_requires_resume",
}
