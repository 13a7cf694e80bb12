package controlplane

// allTools lists the tools in the order in which an agent is offered them.
var allTools = []*operation{
	&getTaskContextTool, &getTaskHistoryTool, &listDocumentsTool, &readDocumentTool, &listRevisionsTool, &inspectResultTool,
	&reportProgressTool, &answerStatusQuestionTool, &requestHumanInputTool, &writeDocumentTool, &registerDeliverableTool,
	&finishTaskTool, &blockTaskTool, &requestReviewTool,

	&searchTasksTool, &getTaskTool, &listAgentsTool, &listProjectsTool, &listGoalsTool,
	&createTaskTool, &createPlannedTaskTool, &setDependenciesTool, &updateTaskTool, &commentOnTaskTool,
	&listAnnotationsTool, &answerAnnotationTool, &addWorkProductTool,
	&listApprovalsTool, &requestApprovalTool, &decideApprovalTool, &commentOnApprovalTool,
	&getWorkspaceRuntimeTool, &controlServiceTool, &listFilesTool, &readFileTool, &moveFileTool,
	&listConnectedToolsTool, &callConnectedToolTool,
	&listCasesTool, &upsertCaseTool, &writeCaseDocumentTool, &linkCaseTool,
	&listRoutinesTool, &manageRoutineTool, &manageTriggerTool,
	&listSkillsTool, &installSkillTool, &syncSkillsTool,
	&listSecretsTool, &readSecretTool,
	&createProjectTool, &createInviteTool, &previewExportTool, &exportTool, &administerTool, &apiRequestTool,
}

var allActs = []*operation{
	&routeWakeAct, &selectWorkAct, &checkoutAct, &openRunAct, &releaseAct, &reconcileRunAct, &persistRunAct, &replayRunAct,
	&recordUsageAct, &enforceBudgetAct, &setBudgetAct, &scheduleWakeAct, &scheduleBlockerWakeAct, &appendAuditAct, &advanceTimeAct,
	&resolveHumanInputAct, &resolveApprovalAct, &expireApprovalAct, &postCommentAct, &reviseDocumentAct, &annotateDocumentAct,
	&completeTaskAct, &cancelTaskAct, &changeTaskAct, &changeServiceAct, &changeActorAct,
}
