# Generated from deploy/generate/alerts.yml by `python -m deploy.generate`.
apiVersion: 1
deleteRules:
- orgId: 1
  uid: JudgeFalsePositivesHigh
- orgId: 1
  uid: JudgeKappaLow
- orgId: 1
  uid: JudgeCriticalCaseMissed
- orgId: 1
  uid: JudgeFlipRateHigh
- orgId: 1
  uid: JudgeInvalidRepliesHigh
- orgId: 1
  uid: JudgeNewCasesFailing
- orgId: 1
  uid: JudgeAuditFailing
- orgId: 1
  uid: JudgeRegressed
- orgId: 1
  uid: JudgeInconclusive
- orgId: 1
  uid: JudgeUnverified
- orgId: 1
  uid: JudgeGoldSetNeedsReview
- orgId: 1
  uid: JudgeRemoved
- orgId: 1
  uid: JudgeCalibrationFailing
- orgId: 1
  uid: JudgeRunDeferred
- orgId: 1
  uid: JudgeSpendCapReached
- orgId: 1
  uid: JudgeCanaryStale
- orgId: 1
  uid: JudgeModelRetiring
- orgId: 1
  uid: JudgeModelChanged
- orgId: 1
  uid: JudgeGoldSetNotCovering
- orgId: 1
  uid: JudgeDiffersFromProduction
- orgId: 1
  uid: JudgeTrafficStopped
- orgId: 1
  uid: JudgeTrafficRejected
- orgId: 1
  uid: JudgeTrafficCheckFailing
- orgId: 1
  uid: JudgeMonitorDown
- orgId: 1
  uid: JudgeMonitorDatabaseDown
- orgId: 1
  uid: JudgeMonitorStorageFailing
- orgId: 1
  uid: JudgeMonitorNoJudges
- orgId: 1
  uid: JudgeMonitorReplicasDisagree
- orgId: 1
  uid: JudgeMonitorUnhealthy
- orgId: 1
  uid: JudgeMonitorConfigRejected
- orgId: 1
  uid: JudgeMonitorGitSyncFailing
