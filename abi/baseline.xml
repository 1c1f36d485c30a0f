<abi-corpus version='2.1' soname='libaclprof.so.1'>
  <elf-variable-symbols>
    <elf-symbol name='abi_ACLPROFX_STAT_OPERATOR' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ACLPROFX_STAT_RANGE' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ACLPROFX_STAT_STEP' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ACL_PROF_ACL_API' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ACL_PROF_AICORE_METRICS' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ACL_PROF_AICORE_SHAPE' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ACL_PROF_AICPU' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ACL_PROF_API_STATS' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ACL_PROF_EVENT_ATTR_VERSION' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ACL_PROF_GE_API_L0' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ACL_PROF_GE_API_L1' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ACL_PROF_HCCL_TRACE' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ACL_PROF_L2CACHE' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ACL_PROF_MAX_OP_NAME_LEN' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ACL_PROF_MAX_OP_TYPE_LEN' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ACL_PROF_MSPROFTX' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ACL_PROF_OP_ATTR' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ACL_PROF_RUNTIME_API' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ACL_PROF_TASK_MEMORY' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ACL_PROF_TASK_TIME' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ACL_PROF_TASK_TIME_L0' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ACL_PROF_TASK_TIME_L2' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ACL_PROF_TASK_TIME_L3' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ACL_PROF_TENSOR_DATA_SHAPE_LEN' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ACL_PROF_TRAINING_TRACE' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_InitInjectionMstx' size='1' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_InitializeInjectionNvtx2' size='1' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ProfGetOpExecutionTime' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ProfOpSubscribe' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ProfOpUnSubscribe' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclgrphProfGraphSubscribe' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclgrphProfGraphUnSubscribe' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofCreateConfig' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofCreateStamp' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofCreateStepInfo' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofCreateSubscribeConfig' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofDestroyConfig' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofDestroyStamp' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofDestroyStepInfo' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofDestroySubscribeConfig' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofFinalize' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofGetGraphId' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofGetModelId' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofGetOpAttriValue' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofGetOpDescSize' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofGetOpDuration' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofGetOpEnd' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofGetOpFlag' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofGetOpName' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofGetOpNameLen' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofGetOpNum' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofGetOpStart' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofGetOpType' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofGetOpTypeLen' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofGetStepTimestamp' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofGetSupportedFeatures' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofGetSupportedFeaturesV2' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofInit' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofMark' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofMarkEx' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofModelSubscribe' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofModelUnSubscribe' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofMsproftxSwitch' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofPop' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofPrivateMsptiTable' size='1' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofPush' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofRangePop' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofRangePushEx' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofRangeStart' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofRangeStop' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofRegisterDeviceCallback' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofReportStamp' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofSetCategoryName' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofSetConfig' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofSetStampCallStack' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofSetStampCategory' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofSetStampPayload' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofSetStampTagName' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofSetStampTraceMessage' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofStart' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofStop' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofStr2Id' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofWarmup' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxCounterConfig_group' size='24' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxCounterConfig_metricCount' size='40' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxCounterConfig_metrics' size='32' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxCounterConfig_mode' size='40' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxCounterConfig_periodNs' size='56' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxCounterConfig_size' size='16' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxCreateCounters' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxCreateStatsSnapshot' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxDestroyCounters' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxDestroyStatsSnapshot' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxDeviceSubscribe' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxDeviceUnSubscribe' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxGetCapturePath' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxGetDeviceCount' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxGetLastError' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxGetLosses' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxGetOp' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxGetOpMetrics' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxGetRings' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxGetStat' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxGetStatCount' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxGetVersion' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxListCounterGroups' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxListCounters' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxModulePush' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxOp_blocks' size='72' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxOp_core' size='40' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxOp_deviceId' size='60' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxOp_durationNs' size='56' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxOp_mixBlocks' size='76' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxOp_modelId' size='56' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxOp_name' size='24' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxOp_size' size='16' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxOp_startNs' size='48' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxOp_streamId' size='64' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxOp_tensorCount' size='96' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxOp_tensors' size='88' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxOp_threadId' size='68' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxOp_type' size='32' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxOperatorPush' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxPushWithKey' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxReadCounters' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxRequestBegin' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxRequestEnd' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxRequestTokens' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxResetCounters' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxRings_pool' size='32' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxRings_session' size='40' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxRings_size' size='16' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxRings_slots' size='24' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxSaveFlightRecording' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxSetOption' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxStampsAreOn' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxStartCapture' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxStartControl' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxStartCounters' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxStartFlightRecorder' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxStartStats' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxStat_count' size='40' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxStat_isOverflow' size='28' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxStat_kind' size='24' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxStat_maxNs' size='72' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxStat_meanNs' size='48' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxStat_name' size='24' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxStat_p50Ns' size='56' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxStat_p99Ns' size='64' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxStat_size' size='16' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxStepBegin' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxStepEnd' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxStepServes' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxStopCapture' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxStopControl' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxStopCounters' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxStopFlightRecorder' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxStopStats' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxUseCpuAsDevice' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_aclprofxWriteStats' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-variable-symbols>
  <abi-instr address-size='64' path='interface.c' language='LANG_C11'>
    <type-decl name='bool' size-in-bits='8' id='c894953d'/>
    <type-decl name='char' size-in-bits='8' id='a84c031d'/>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='136' id='b01d7075'>
      <subrange length='17' type-id='f0981eeb' id='888ad0ed'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='8' id='89feb1ec'>
      <subrange length='1' type-id='f0981eeb' id='52f813b4'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='168' id='aa4d6a5a'>
      <subrange length='21' type-id='f0981eeb' id='01cc7eb2'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='200' id='aa5664b6'>
      <subrange length='25' type-id='f0981eeb' id='41d5ddce'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='264' id='12da2087'>
      <subrange length='33' type-id='f0981eeb' id='6a5934df'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='328' id='32c6a1ac'>
      <subrange length='41' type-id='f0981eeb' id='cb834f44'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='392' id='f2db57a4'>
      <subrange length='49' type-id='f0981eeb' id='8b6f62cc'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='424' id='649c548d'>
      <subrange length='53' type-id='f0981eeb' id='3c1a9f65'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='456' id='a4922bf1'>
      <subrange length='57' type-id='f0981eeb' id='3c11a509'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='488' id='1de7616e'>
      <subrange length='61' type-id='f0981eeb' id='b51728a6'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='520' id='5ddd38d2'>
      <subrange length='65' type-id='f0981eeb' id='b50e2e4a'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='552' id='5dd43e76'>
      <subrange length='69' type-id='f0981eeb' id='f52b151e'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='584' id='8675aa9b'>
      <subrange length='73' type-id='f0981eeb' id='1ee2a653'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='648' id='a6622bc0'>
      <subrange length='81' type-id='f0981eeb' id='70147348'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='72' id='4a11d4e4'>
      <subrange length='9' type-id='f0981eeb' id='12e4273c'/>
    </array-type-def>
    <type-decl name='double' size-in-bits='64' id='a0eb0f08'/>
    <enum-decl name='__anonymous_enum__' is-anonymous='yes' id='08f5ca17'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='abi_is_ACL_PROF_ACL_API' value='1'/>
    </enum-decl>
    <enum-decl name='__anonymous_enum__1' is-anonymous='yes' id='08f5ca18'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='abi_is_ACL_PROF_TASK_TIME' value='2'/>
    </enum-decl>
    <enum-decl name='__anonymous_enum__10' is-anonymous='yes' id='08f5ca19'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='abi_is_ACL_PROF_TASK_TIME_L0' value='2048'/>
    </enum-decl>
    <enum-decl name='__anonymous_enum__11' is-anonymous='yes' id='08f5ca1a'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='abi_is_ACL_PROF_TASK_MEMORY' value='4096'/>
    </enum-decl>
    <enum-decl name='__anonymous_enum__12' is-anonymous='yes' id='08f5ca1b'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='abi_is_ACL_PROF_TASK_TIME_L2' value='8192'/>
    </enum-decl>
    <enum-decl name='__anonymous_enum__13' is-anonymous='yes' id='08f5ca1c'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='abi_is_ACL_PROF_OP_ATTR' value='16384'/>
    </enum-decl>
    <enum-decl name='__anonymous_enum__14' is-anonymous='yes' id='08f5ca1d'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='abi_is_ACL_PROF_TASK_TIME_L3' value='32768'/>
    </enum-decl>
    <enum-decl name='__anonymous_enum__15' is-anonymous='yes' id='08f5ca1e'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='abi_is_ACL_PROF_GE_API_L1' value='16777216'/>
    </enum-decl>
    <enum-decl name='__anonymous_enum__16' is-anonymous='yes' id='08f5ca1f'>
      <underlying-type type-id='94b8df49'/>
      <enumerator name='abi_is_ACL_PROF_API_STATS' value='17179869184'/>
    </enum-decl>
    <enum-decl name='__anonymous_enum__17' is-anonymous='yes' id='08f5ca20'>
      <underlying-type type-id='94b8df49'/>
      <enumerator name='abi_is_ACL_PROF_AICORE_SHAPE' value='34359738368'/>
    </enum-decl>
    <enum-decl name='__anonymous_enum__18' is-anonymous='yes' id='08f5ca21'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='abi_is_ACL_PROF_MAX_OP_NAME_LEN' value='257'/>
    </enum-decl>
    <enum-decl name='__anonymous_enum__19' is-anonymous='yes' id='08f5ca22'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='abi_is_ACL_PROF_MAX_OP_TYPE_LEN' value='65'/>
    </enum-decl>
    <enum-decl name='__anonymous_enum__2' is-anonymous='yes' id='08f5ca23'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='abi_is_ACL_PROF_AICORE_METRICS' value='4'/>
    </enum-decl>
    <enum-decl name='__anonymous_enum__20' is-anonymous='yes' id='08f5ca24'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='abi_is_ACL_PROF_TENSOR_DATA_SHAPE_LEN' value='8'/>
    </enum-decl>
    <enum-decl name='__anonymous_enum__21' is-anonymous='yes' id='08f5ca25'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='abi_is_ACL_PROF_EVENT_ATTR_VERSION' value='1'/>
    </enum-decl>
    <enum-decl name='__anonymous_enum__22' is-anonymous='yes' id='08f5ca26'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='abi_is_ACLPROFX_STAT_OPERATOR' value='0'/>
    </enum-decl>
    <enum-decl name='__anonymous_enum__23' is-anonymous='yes' id='08f5ca27'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='abi_is_ACLPROFX_STAT_RANGE' value='1'/>
    </enum-decl>
    <enum-decl name='__anonymous_enum__24' is-anonymous='yes' id='08f5ca28'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='abi_is_ACLPROFX_STAT_STEP' value='2'/>
    </enum-decl>
    <enum-decl name='__anonymous_enum__3' is-anonymous='yes' id='08f5ca29'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='abi_is_ACL_PROF_AICPU' value='8'/>
    </enum-decl>
    <enum-decl name='__anonymous_enum__4' is-anonymous='yes' id='08f5ca2a'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='abi_is_ACL_PROF_L2CACHE' value='16'/>
    </enum-decl>
    <enum-decl name='__anonymous_enum__5' is-anonymous='yes' id='08f5ca2b'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='abi_is_ACL_PROF_HCCL_TRACE' value='32'/>
    </enum-decl>
    <enum-decl name='__anonymous_enum__6' is-anonymous='yes' id='08f5ca2c'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='abi_is_ACL_PROF_TRAINING_TRACE' value='64'/>
    </enum-decl>
    <enum-decl name='__anonymous_enum__7' is-anonymous='yes' id='08f5ca2d'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='abi_is_ACL_PROF_MSPROFTX' value='128'/>
    </enum-decl>
    <enum-decl name='__anonymous_enum__8' is-anonymous='yes' id='08f5ca2e'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='abi_is_ACL_PROF_RUNTIME_API' value='256'/>
    </enum-decl>
    <enum-decl name='__anonymous_enum__9' is-anonymous='yes' id='08f5ca2f'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='abi_is_ACL_PROF_GE_API_L0' value='512'/>
    </enum-decl>
    <enum-decl name='aclprofAicoreMetrics' naming-typedef-id='f18bced7' id='0388c99b'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='ACL_AICORE_ARITHMETIC_UTILIZATION' value='0'/>
      <enumerator name='ACL_AICORE_PIPE_UTILIZATION' value='1'/>
      <enumerator name='ACL_AICORE_MEMORY_BANDWIDTH' value='2'/>
      <enumerator name='ACL_AICORE_L0B_AND_WIDTH' value='3'/>
      <enumerator name='ACL_AICORE_RESOURCE_CONFLICT_RATIO' value='4'/>
      <enumerator name='ACL_AICORE_MEMORY_UB' value='5'/>
      <enumerator name='ACL_AICORE_L2_CACHE' value='6'/>
      <enumerator name='ACL_AICORE_PIPE_EXECUTE_UTILIZATION' value='7'/>
      <enumerator name='ACL_AICORE_MEMORY_ACCESS' value='8'/>
      <enumerator name='ACL_AICORE_NONE' value='255'/>
    </enum-decl>
    <enum-decl name='aclprofConfigType' naming-typedef-id='e3586c0d' id='d1deff11'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='ACL_PROF_ARGS_MIN' value='0'/>
      <enumerator name='ACL_PROF_STORAGE_LIMIT' value='1'/>
      <enumerator name='ACL_PROF_SYS_HARDWARE_MEM_FREQ' value='3'/>
      <enumerator name='ACL_PROF_LLC_MODE' value='4'/>
      <enumerator name='ACL_PROF_SYS_IO_FREQ' value='5'/>
      <enumerator name='ACL_PROF_SYS_INTERCONNECTION_FREQ' value='6'/>
      <enumerator name='ACL_PROF_DVPP_FREQ' value='7'/>
      <enumerator name='ACL_PROF_HOST_SYS' value='8'/>
      <enumerator name='ACL_PROF_HOST_SYS_USAGE' value='9'/>
      <enumerator name='ACL_PROF_HOST_SYS_USAGE_FREQ' value='10'/>
      <enumerator name='ACL_PROF_LOW_POWER_FREQ' value='11'/>
      <enumerator name='ACL_PROF_SYS_MEM_SERVICEFLOW' value='12'/>
      <enumerator name='ACL_PROF_SYS_CPU_FREQ' value='13'/>
      <enumerator name='ACL_PROF_OPTYPE' value='14'/>
      <enumerator name='ACL_PROF_NTS_METRICS' value='15'/>
      <enumerator name='ACL_PROF_PATH' value='16'/>
      <enumerator name='ACL_PROF_ARGS_MAX' value='17'/>
    </enum-decl>
    <enum-decl name='aclprofStepTag' naming-typedef-id='0dcf2463' id='50d7f6ef'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='ACL_STEP_START' value='0'/>
      <enumerator name='ACL_STEP_END' value='1'/>
    </enum-decl>
    <enum-decl name='aclprofSubscribeOpAttri' naming-typedef-id='49fd1c44' id='de1ffb70'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='ACL_SUBSCRIBE_ATTRI_THREADID' value='0'/>
      <enumerator name='ACL_SUBSCRIBE_ATTRI_NONE' value='1'/>
    </enum-decl>
    <enum-decl name='aclprofSubscribeOpFlag' naming-typedef-id='5aa86e48' id='d4aa55f4'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='ACL_SUBSCRIBE_OP' value='0'/>
      <enumerator name='ACL_SUBSCRIBE_SUBGRAPH' value='1'/>
      <enumerator name='ACL_SUBSCRIBE_OP_THREAD' value='2'/>
      <enumerator name='ACL_SUBSCRIBE_NONE' value='255'/>
    </enum-decl>
    <type-decl name='int' size-in-bits='32' id='95e97e5e'/>
    <type-decl name='signed char' size-in-bits='8' id='28577a57'/>
    <class-decl name='abi_at_aclprofxCounterConfig_group' size-in-bits='192' is-struct='yes' visibility='default' id='bd9d8791'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='before' type-id='4a11d4e4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='value' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='abi_at_aclprofxCounterConfig_metricCount' size-in-bits='320' is-struct='yes' visibility='default' id='f14ca3f1'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='before' type-id='aa5664b6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='value' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='abi_at_aclprofxCounterConfig_metrics' size-in-bits='256' is-struct='yes' visibility='default' id='b9895feb'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='before' type-id='b01d7075' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='value' type-id='13956559' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='abi_at_aclprofxCounterConfig_mode' size-in-bits='320' is-struct='yes' visibility='default' id='f74866a5'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='before' type-id='12da2087' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='value' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='abi_at_aclprofxCounterConfig_periodNs' size-in-bits='448' is-struct='yes' visibility='default' id='77e0a418'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='before' type-id='32c6a1ac' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='value' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='abi_at_aclprofxCounterConfig_size' size-in-bits='128' is-struct='yes' visibility='default' id='d834649f'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='before' type-id='89feb1ec' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='value' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='abi_at_aclprofxOp_blocks' size-in-bits='576' is-struct='yes' visibility='default' id='25d8d9d5'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='before' type-id='5ddd38d2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='544'>
        <var-decl name='value' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='abi_at_aclprofxOp_core' size-in-bits='320' is-struct='yes' visibility='default' id='ba3962c0'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='before' type-id='aa5664b6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='value' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='abi_at_aclprofxOp_deviceId' size-in-bits='480' is-struct='yes' visibility='default' id='0541a8b4'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='before' type-id='649c548d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='value' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='abi_at_aclprofxOp_durationNs' size-in-bits='448' is-struct='yes' visibility='default' id='cd2ab0a0'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='before' type-id='32c6a1ac' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='value' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='abi_at_aclprofxOp_mixBlocks' size-in-bits='608' is-struct='yes' visibility='default' id='7103e265'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='before' type-id='5dd43e76' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='value' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='abi_at_aclprofxOp_modelId' size-in-bits='448' is-struct='yes' visibility='default' id='67fde3f5'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='before' type-id='f2db57a4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='416'>
        <var-decl name='value' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='abi_at_aclprofxOp_name' size-in-bits='192' is-struct='yes' visibility='default' id='1decbdd0'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='before' type-id='4a11d4e4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='value' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='abi_at_aclprofxOp_size' size-in-bits='128' is-struct='yes' visibility='default' id='5659580a'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='before' type-id='89feb1ec' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='value' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='abi_at_aclprofxOp_startNs' size-in-bits='384' is-struct='yes' visibility='default' id='1bdcb102'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='before' type-id='12da2087' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='value' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='abi_at_aclprofxOp_streamId' size-in-bits='512' is-struct='yes' visibility='default' id='692ec32e'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='before' type-id='a4922bf1' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='480'>
        <var-decl name='value' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='abi_at_aclprofxOp_tensorCount' size-in-bits='768' is-struct='yes' visibility='default' id='89819949'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='before' type-id='a6622bc0' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='value' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='abi_at_aclprofxOp_tensors' size-in-bits='704' is-struct='yes' visibility='default' id='5c2a57e3'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='before' type-id='8675aa9b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='value' type-id='3e010062' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='abi_at_aclprofxOp_threadId' size-in-bits='544' is-struct='yes' visibility='default' id='dbbfac8e'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='before' type-id='1de7616e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='value' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='abi_at_aclprofxOp_type' size-in-bits='256' is-struct='yes' visibility='default' id='4ebdc033'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='before' type-id='b01d7075' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='value' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='abi_at_aclprofxRings_pool' size-in-bits='256' is-struct='yes' visibility='default' id='c9e29b57'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='before' type-id='b01d7075' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='value' type-id='60f6e5dd' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='abi_at_aclprofxRings_session' size-in-bits='320' is-struct='yes' visibility='default' id='fd2f2fb3'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='before' type-id='aa5664b6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='value' type-id='713a56f5' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='abi_at_aclprofxRings_size' size-in-bits='128' is-struct='yes' visibility='default' id='407b1000'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='before' type-id='89feb1ec' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='value' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='abi_at_aclprofxRings_slots' size-in-bits='192' is-struct='yes' visibility='default' id='f5297d92'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='before' type-id='4a11d4e4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='value' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='abi_at_aclprofxStat_count' size-in-bits='320' is-struct='yes' visibility='default' id='eac546d3'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='before' type-id='aa5664b6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='value' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='abi_at_aclprofxStat_isOverflow' size-in-bits='224' is-struct='yes' visibility='default' id='47749be2'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='before' type-id='aa4d6a5a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='value' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='abi_at_aclprofxStat_kind' size-in-bits='192' is-struct='yes' visibility='default' id='424d158e'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='before' type-id='b01d7075' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='value' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='abi_at_aclprofxStat_maxNs' size-in-bits='576' is-struct='yes' visibility='default' id='f288c12d'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='before' type-id='a4922bf1' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='value' type-id='a0eb0f08' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='abi_at_aclprofxStat_meanNs' size-in-bits='384' is-struct='yes' visibility='default' id='0dc203b6'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='before' type-id='12da2087' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='value' type-id='a0eb0f08' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='abi_at_aclprofxStat_name' size-in-bits='192' is-struct='yes' visibility='default' id='d6904267'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='before' type-id='4a11d4e4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='value' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='abi_at_aclprofxStat_p50Ns' size-in-bits='448' is-struct='yes' visibility='default' id='94852352'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='before' type-id='32c6a1ac' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='value' type-id='a0eb0f08' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='abi_at_aclprofxStat_p99Ns' size-in-bits='512' is-struct='yes' visibility='default' id='914d4e0d'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='before' type-id='f2db57a4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='value' type-id='a0eb0f08' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='abi_at_aclprofxStat_size' size-in-bits='128' is-struct='yes' visibility='default' id='2bcc68c5'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='before' type-id='89feb1ec' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='value' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='aclprofEventAttributes' size-in-bits='128' is-struct='yes' visibility='default' id='b6e0aa25'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='version' type-id='149c6638' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='16'>
        <var-decl name='size' type-id='149c6638' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='messageType' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='message' type-id='ea1fe5bb' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='aclprofTensor' size-in-bits='384' is-struct='yes' visibility='default' id='49b6e215'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='type' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='format' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='dataType' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='shapeDim' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='shape' type-id='2f8b211b' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='aclprofTensorInfo' size-in-bits='384' is-struct='yes' visibility='default' id='25dcb235'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='opNameId' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='opTypeId' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='resv' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='tensorNum' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='kernelType' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='blockNums' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='stream' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='tensors' type-id='4ee3c3b5' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='aclprofxCounterConfig' size-in-bits='384' is-struct='yes' visibility='default' id='0c9beefe'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='group' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='metrics' type-id='13956559' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='metricCount' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='mode' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='periodNs' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='aclprofxCounterInfo' size-in-bits='256' is-struct='yes' visibility='default' id='71bb18ec'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='unit' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='formula' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='kind' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='aclprofxLoss' size-in-bits='192' is-struct='yes' visibility='default' id='a310ca9b'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='cause' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='meaning' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='count' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='aclprofxMetric' size-in-bits='128' is-struct='yes' visibility='default' id='d24841e8'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='value' type-id='a0eb0f08' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='aclprofxOp' size-in-bits='704' is-struct='yes' visibility='default' id='b3a1284b'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='type' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='core' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='startNs' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='durationNs' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='modelId' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='416'>
        <var-decl name='deviceId' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='streamId' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='480'>
        <var-decl name='threadId' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='blocks' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='544'>
        <var-decl name='mixBlocks' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='tensors' type-id='3e010062' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='tensorCount' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='aclprofxRings' size-in-bits='256' is-struct='yes' visibility='default' id='07f53c0f'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='slots' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='pool' type-id='60f6e5dd' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='session' type-id='713a56f5' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='aclprofxStat' size-in-bits='512' is-struct='yes' visibility='default' id='60350b0e'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='kind' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='isOverflow' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='count' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='meanNs' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='p50Ns' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='p99Ns' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='maxNs' type-id='a0eb0f08' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='aclprofxTensor' size-in-bits='352' is-struct='yes' visibility='default' id='8606df05'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='isOutput' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='format' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='dataType' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='shape' type-id='2f8b211b' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__int32_t' type-id='95e97e5e' id='33f57a65'/>
    <typedef-decl name='__int8_t' type-id='28577a57' id='2171a512'/>
    <typedef-decl name='__uint16_t' type-id='f0981eec' id='253c2d2a'/>
    <typedef-decl name='__uint32_t' type-id='f0981eed' id='62f1140c'/>
    <typedef-decl name='__uint64_t' type-id='f0981eeb' id='8910171f'/>
    <typedef-decl name='aclError' type-id='95e97e5e' id='90f7e136'/>
    <typedef-decl name='aclprofAicoreEvents' type-id='8f63869c' id='396d5bdf'/>
    <typedef-decl name='aclprofAicoreMetrics' type-id='0388c99b' id='f18bced7'/>
    <typedef-decl name='aclprofConfig' type-id='a575be4a' id='dee4f4a5'/>
    <typedef-decl name='aclprofConfigType' type-id='d1deff11' id='e3586c0d'/>
    <typedef-decl name='aclprofEventAttributes' type-id='b6e0aa25' id='eb07f594'/>
    <typedef-decl name='aclprofStepInfo' type-id='26b3704e' id='856e8d15'/>
    <typedef-decl name='aclprofStepTag' type-id='50d7f6ef' id='0dcf2463'/>
    <typedef-decl name='aclprofSubscribeConfig' type-id='bfba7b2a' id='dfd7b3bb'/>
    <typedef-decl name='aclprofSubscribeOpAttri' type-id='de1ffb70' id='49fd1c44'/>
    <typedef-decl name='aclprofSubscribeOpFlag' type-id='d4aa55f4' id='5aa86e48'/>
    <typedef-decl name='aclprofTensor' type-id='49b6e215' id='538cc8ae'/>
    <typedef-decl name='aclprofTensorInfo' type-id='25dcb235' id='49b968ce'/>
    <typedef-decl name='aclprofxCounterConfig' type-id='0c9beefe' id='1cf8fdc9'/>
    <typedef-decl name='aclprofxCounterInfo' type-id='71bb18ec' id='342a6ddf'/>
    <typedef-decl name='aclprofxCounters' type-id='81ae6cb9' id='1be773d8'/>
    <typedef-decl name='aclprofxLoss' type-id='a310ca9b' id='ff293042'/>
    <typedef-decl name='aclprofxMetric' type-id='d24841e8' id='f20a4209'/>
    <typedef-decl name='aclprofxOp' type-id='b3a1284b' id='99246aa2'/>
    <typedef-decl name='aclprofxRings' type-id='07f53c0f' id='6f532460'/>
    <typedef-decl name='aclprofxStat' type-id='60350b0e' id='ea8ff1df'/>
    <typedef-decl name='aclprofxStatsSnapshot' type-id='ad33cfbf' id='66cccf90'/>
    <typedef-decl name='aclprofxTensor' type-id='8606df05' id='1e090e2c'/>
    <typedef-decl name='aclrtStream' type-id='eaa32e2f' id='c3d37d86'/>
    <typedef-decl name='int32_t' type-id='33f57a65' id='3ff5601b'/>
    <typedef-decl name='int8_t' type-id='2171a512' id='ee31ee44'/>
    <typedef-decl name='size_t' type-id='f0981eeb' id='b59d7dce'/>
    <typedef-decl name='uint16_t' type-id='253c2d2a' id='149c6638'/>
    <typedef-decl name='uint32_t' type-id='62f1140c' id='8f92235e'/>
    <typedef-decl name='uint64_t' type-id='8910171f' id='9c313c2d'/>
    <typedef-decl name='uintptr_t' type-id='f0981eeb' id='e475ab95'/>
    <array-type-def dimensions='1' type-id='8f92235e' size-in-bits='256' id='2f8b211b'>
      <subrange length='8' type-id='f0981eeb' id='56e0c0b1'/>
    </array-type-def>
    <union-decl name='Message' size-in-bits='64' visibility='default' id='ea1fe5bb'>
      <data-member access='public'>
        <var-decl name='tensorInfo' type-id='1b90fde5' visibility='default'/>
      </data-member>
    </union-decl>
    <type-decl name='unnamed-enum-underlying-type-32' is-anonymous='yes' size-in-bits='32' alignment-in-bits='32' id='9cac1fee'/>
    <type-decl name='unnamed-enum-underlying-type-64' is-anonymous='yes' size-in-bits='64' alignment-in-bits='64' id='94b8df49'/>
    <type-decl name='unsigned char' size-in-bits='8' id='002ac4a6'/>
    <type-decl name='unsigned int' size-in-bits='32' id='f0981eed'/>
    <type-decl name='unsigned long int' size-in-bits='64' id='f0981eeb'/>
    <type-decl name='unsigned short int' size-in-bits='16' id='f0981eec'/>
    <pointer-type-def type-id='dee4f4a5' size-in-bits='64' id='18cce7b8'/>
    <pointer-type-def type-id='e6351f99' size-in-bits='64' id='dda2ae1d'/>
    <pointer-type-def type-id='eb07f594' size-in-bits='64' id='c5c26a15'/>
    <pointer-type-def type-id='856e8d15' size-in-bits='64' id='bb3210e4'/>
    <pointer-type-def type-id='77579bcb' size-in-bits='64' id='1363a4af'/>
    <pointer-type-def type-id='dfd7b3bb' size-in-bits='64' id='428482f8'/>
    <pointer-type-def type-id='df40bda3' size-in-bits='64' id='a3cfd837'/>
    <pointer-type-def type-id='538cc8ae' size-in-bits='64' id='4ee3c3b5'/>
    <pointer-type-def type-id='49b968ce' size-in-bits='64' id='1b90fde5'/>
    <pointer-type-def type-id='342a6ddf' size-in-bits='64' id='cb189bfa'/>
    <pointer-type-def type-id='1be773d8' size-in-bits='64' id='e1119331'/>
    <pointer-type-def type-id='e1119331' size-in-bits='64' id='69aa9381'/>
    <pointer-type-def type-id='ff293042' size-in-bits='64' id='b054af4b'/>
    <pointer-type-def type-id='f20a4209' size-in-bits='64' id='a53e28ee'/>
    <pointer-type-def type-id='99246aa2' size-in-bits='64' id='c3d4ff2b'/>
    <pointer-type-def type-id='6f532460' size-in-bits='64' id='0e0733f7'/>
    <pointer-type-def type-id='ea8ff1df' size-in-bits='64' id='1d188c34'/>
    <pointer-type-def type-id='66cccf90' size-in-bits='64' id='72be75f7'/>
    <pointer-type-def type-id='9efb1a66' size-in-bits='64' id='68bb1ba0'/>
    <pointer-type-def type-id='a84c031d' size-in-bits='64' id='26a90f95'/>
    <qualified-type-def type-id='396d5bdf' const='yes' id='32df998f'/>
    <pointer-type-def type-id='32df998f' size-in-bits='64' id='bafedebf'/>
    <qualified-type-def type-id='dee4f4a5' const='yes' id='614c7395'/>
    <pointer-type-def type-id='614c7395' size-in-bits='64' id='ea5a35ad'/>
    <qualified-type-def type-id='dfd7b3bb' const='yes' id='2dcdb34b'/>
    <pointer-type-def type-id='2dcdb34b' size-in-bits='64' id='7bd161b3'/>
    <qualified-type-def type-id='1cf8fdc9' const='yes' id='ac3412f9'/>
    <pointer-type-def type-id='ac3412f9' size-in-bits='64' id='e8f9a229'/>
    <qualified-type-def type-id='66cccf90' const='yes' id='a61d1620'/>
    <pointer-type-def type-id='a61d1620' size-in-bits='64' id='89c9b1be'/>
    <qualified-type-def type-id='1e090e2c' const='yes' id='546d437c'/>
    <pointer-type-def type-id='546d437c' size-in-bits='64' id='3e010062'/>
    <qualified-type-def type-id='a84c031d' const='yes' id='9b45d938'/>
    <pointer-type-def type-id='9b45d938' size-in-bits='64' id='80f4b756'/>
    <pointer-type-def type-id='403dbc71' size-in-bits='64' id='e5f872ed'/>
    <pointer-type-def type-id='eaafdd92' size-in-bits='64' id='b5aaeb7c'/>
    <qualified-type-def type-id='80f4b756' const='yes' id='b99c00c9'/>
    <pointer-type-def type-id='b99c00c9' size-in-bits='64' id='13956559'/>
    <pointer-type-def type-id='80f4b756' size-in-bits='64' id='7d3cd834'/>
    <qualified-type-def type-id='9c313c2d' const='yes' id='c3b7ba7d'/>
    <pointer-type-def type-id='c3b7ba7d' size-in-bits='64' id='713a56f5'/>
    <qualified-type-def type-id='e475ab95' const='yes' id='1e37e0e5'/>
    <pointer-type-def type-id='1e37e0e5' size-in-bits='64' id='60f6e5dd'/>
    <pointer-type-def type-id='a0eb0f08' size-in-bits='64' id='7408d286'/>
    <pointer-type-def type-id='b59d7dce' size-in-bits='64' id='78c01427'/>
    <pointer-type-def type-id='276427e1' size-in-bits='64' id='1db260e5'/>
    <pointer-type-def type-id='0964a5a7' size-in-bits='64' id='001b495b'/>
    <pointer-type-def type-id='b596b7f6' size-in-bits='64' id='aec65728'/>
    <pointer-type-def type-id='470e592b' size-in-bits='64' id='f85046ef'/>
    <pointer-type-def type-id='ce9671c6' size-in-bits='64' id='8190e870'/>
    <pointer-type-def type-id='14dd2a35' size-in-bits='64' id='6c135179'/>
    <pointer-type-def type-id='c5e92175' size-in-bits='64' id='cea5d671'/>
    <pointer-type-def type-id='c6eb3909' size-in-bits='64' id='9bdcd175'/>
    <pointer-type-def type-id='7bc0d781' size-in-bits='64' id='7ba41c65'/>
    <pointer-type-def type-id='471fbc69' size-in-bits='64' id='91f74855'/>
    <pointer-type-def type-id='5113b296' size-in-bits='64' id='70487b28'/>
    <pointer-type-def type-id='38ffe51e' size-in-bits='64' id='d66f3d58'/>
    <pointer-type-def type-id='516018a6' size-in-bits='64' id='6ce42820'/>
    <pointer-type-def type-id='8bb5e773' size-in-bits='64' id='92b87cd7'/>
    <pointer-type-def type-id='57b2c9b9' size-in-bits='64' id='b982030d'/>
    <pointer-type-def type-id='e9a6aaf0' size-in-bits='64' id='d736266a'/>
    <pointer-type-def type-id='706ca32a' size-in-bits='64' id='1298df24'/>
    <pointer-type-def type-id='97fd9a2e' size-in-bits='64' id='ffa96070'/>
    <pointer-type-def type-id='e9a6aaf1' size-in-bits='64' id='d736266b'/>
    <pointer-type-def type-id='c8a3a6ad' size-in-bits='64' id='94b28111'/>
    <pointer-type-def type-id='7f739c5d' size-in-bits='64' id='f99b3c09'/>
    <pointer-type-def type-id='540a3618' size-in-bits='64' id='8069af12'/>
    <pointer-type-def type-id='2d4e6714' size-in-bits='64' id='231e253e'/>
    <pointer-type-def type-id='0ad6f19f' size-in-bits='64' id='52f769bb'/>
    <pointer-type-def type-id='7876aa71' size-in-bits='64' id='e5a07005'/>
    <pointer-type-def type-id='9efbfb11' size-in-bits='64' id='b9b212f5'/>
    <pointer-type-def type-id='2cdb455c' size-in-bits='64' id='18fac326'/>
    <pointer-type-def type-id='2cdb455d' size-in-bits='64' id='18fac327'/>
    <pointer-type-def type-id='d97f5c6a' size-in-bits='64' id='8648da54'/>
    <pointer-type-def type-id='271f736d' size-in-bits='64' id='688a5cd9'/>
    <pointer-type-def type-id='617b6a21' size-in-bits='64' id='91d0c74d'/>
    <pointer-type-def type-id='d9580539' size-in-bits='64' id='bc035585'/>
    <pointer-type-def type-id='e09144f7' size-in-bits='64' id='98378bbb'/>
    <pointer-type-def type-id='321b8a45' size-in-bits='64' id='48d93ed9'/>
    <pointer-type-def type-id='b24e9ae3' size-in-bits='64' id='012c27c7'/>
    <pointer-type-def type-id='f947ad6b' size-in-bits='64' id='68a97e47'/>
    <pointer-type-def type-id='db7d07ef' size-in-bits='64' id='f02a5e83'/>
    <pointer-type-def type-id='9c6b7c2f' size-in-bits='64' id='c032caf3'/>
    <pointer-type-def type-id='20ce9288' size-in-bits='64' id='35416052'/>
    <pointer-type-def type-id='1358846b' size-in-bits='64' id='018e9e6f'/>
    <pointer-type-def type-id='29791aec' size-in-bits='64' id='3235578e'/>
    <pointer-type-def type-id='80b387f3' size-in-bits='64' id='817f6c77'/>
    <pointer-type-def type-id='4219d0ce' size-in-bits='64' id='f8ca6030'/>
    <pointer-type-def type-id='52b6501f' size-in-bits='64' id='6514ccb3'/>
    <pointer-type-def type-id='a82fb7c0' size-in-bits='64' id='2dd01ffa'/>
    <pointer-type-def type-id='fe28f463' size-in-bits='64' id='b7f0fa97'/>
    <pointer-type-def type-id='a82fb7c1' size-in-bits='64' id='2dd01ffb'/>
    <pointer-type-def type-id='8f92235e' size-in-bits='64' id='90421557'/>
    <pointer-type-def type-id='002ac4a6' size-in-bits='64' id='cf536864'/>
    <pointer-type-def type-id='ea01906d' size-in-bits='64' id='6ea86779'/>
    <pointer-type-def type-id='2525b4ae' size-in-bits='64' id='38267c48'/>
    <pointer-type-def type-id='99912660' size-in-bits='64' id='4ce06982'/>
    <pointer-type-def type-id='e080b0a6' size-in-bits='64' id='1e4f5ff8'/>
    <pointer-type-def type-id='c5c76c9c' size-in-bits='64' id='b7f9d8e6'/>
    <pointer-type-def type-id='48b5725f' size-in-bits='64' id='eaa32e2f'/>
    <pointer-type-def type-id='afb1917e' size-in-bits='64' id='0cfacb48'/>
    <pointer-type-def type-id='eaa32e2f' size-in-bits='64' id='63e171df'/>
    <class-decl name='aclprofAicoreEvents' is-struct='yes' visibility='default' is-declaration-only='yes' id='8f63869c'/>
    <class-decl name='aclprofConfig' is-struct='yes' visibility='default' is-declaration-only='yes' id='a575be4a'/>
    <class-decl name='aclprofStepInfo' is-struct='yes' visibility='default' is-declaration-only='yes' id='26b3704e'/>
    <class-decl name='aclprofSubscribeConfig' is-struct='yes' visibility='default' is-declaration-only='yes' id='bfba7b2a'/>
    <class-decl name='aclprofxCounters' is-struct='yes' visibility='default' is-declaration-only='yes' id='81ae6cb9'/>
    <class-decl name='aclprofxStatsSnapshot' is-struct='yes' visibility='default' is-declaration-only='yes' id='ad33cfbf'/>
    <type-decl name='void' id='48b5725f'/>
    <var-decl name='abi_InitInjectionMstx' type-id='a84c031d' mangled-name='abi_InitInjectionMstx' visibility='default' elf-symbol-id='abi_InitInjectionMstx'/>
    <var-decl name='abi_InitializeInjectionNvtx2' type-id='a84c031d' mangled-name='abi_InitializeInjectionNvtx2' visibility='default' elf-symbol-id='abi_InitializeInjectionNvtx2'/>
    <var-decl name='abi_ProfGetOpExecutionTime' type-id='2dd01ffb' mangled-name='abi_ProfGetOpExecutionTime' visibility='default' elf-symbol-id='abi_ProfGetOpExecutionTime'/>
    <var-decl name='abi_ProfOpSubscribe' type-id='018e9e6f' mangled-name='abi_ProfOpSubscribe' visibility='default' elf-symbol-id='abi_ProfOpSubscribe'/>
    <var-decl name='abi_ProfOpUnSubscribe' type-id='f02a5e83' mangled-name='abi_ProfOpUnSubscribe' visibility='default' elf-symbol-id='abi_ProfOpUnSubscribe'/>
    <var-decl name='abi_aclgrphProfGraphSubscribe' type-id='c032caf3' mangled-name='abi_aclgrphProfGraphSubscribe' visibility='default' elf-symbol-id='abi_aclgrphProfGraphSubscribe'/>
    <var-decl name='abi_aclgrphProfGraphUnSubscribe' type-id='f02a5e83' mangled-name='abi_aclgrphProfGraphUnSubscribe' visibility='default' elf-symbol-id='abi_aclgrphProfGraphUnSubscribe'/>
    <var-decl name='abi_aclprofCreateConfig' type-id='dda2ae1d' mangled-name='abi_aclprofCreateConfig' visibility='default' elf-symbol-id='abi_aclprofCreateConfig'/>
    <var-decl name='abi_aclprofCreateStamp' type-id='0cfacb48' mangled-name='abi_aclprofCreateStamp' visibility='default' elf-symbol-id='abi_aclprofCreateStamp'/>
    <var-decl name='abi_aclprofCreateStepInfo' type-id='1363a4af' mangled-name='abi_aclprofCreateStepInfo' visibility='default' elf-symbol-id='abi_aclprofCreateStepInfo'/>
    <var-decl name='abi_aclprofCreateSubscribeConfig' type-id='a3cfd837' mangled-name='abi_aclprofCreateSubscribeConfig' visibility='default' elf-symbol-id='abi_aclprofCreateSubscribeConfig'/>
    <var-decl name='abi_aclprofDestroyConfig' type-id='cea5d671' mangled-name='abi_aclprofDestroyConfig' visibility='default' elf-symbol-id='abi_aclprofDestroyConfig'/>
    <var-decl name='abi_aclprofDestroyStamp' type-id='b7f9d8e6' mangled-name='abi_aclprofDestroyStamp' visibility='default' elf-symbol-id='abi_aclprofDestroyStamp'/>
    <var-decl name='abi_aclprofDestroyStepInfo' type-id='6ea86779' mangled-name='abi_aclprofDestroyStepInfo' visibility='default' elf-symbol-id='abi_aclprofDestroyStepInfo'/>
    <var-decl name='abi_aclprofDestroySubscribeConfig' type-id='9bdcd175' mangled-name='abi_aclprofDestroySubscribeConfig' visibility='default' elf-symbol-id='abi_aclprofDestroySubscribeConfig'/>
    <var-decl name='abi_aclprofFinalize' type-id='1db260e5' mangled-name='abi_aclprofFinalize' visibility='default' elf-symbol-id='abi_aclprofFinalize'/>
    <var-decl name='abi_aclprofGetGraphId' type-id='2dd01ffa' mangled-name='abi_aclprofGetGraphId' visibility='default' elf-symbol-id='abi_aclprofGetGraphId'/>
    <var-decl name='abi_aclprofGetModelId' type-id='2dd01ffa' mangled-name='abi_aclprofGetModelId' visibility='default' elf-symbol-id='abi_aclprofGetModelId'/>
    <var-decl name='abi_aclprofGetOpAttriValue' type-id='b5aaeb7c' mangled-name='abi_aclprofGetOpAttriValue' visibility='default' elf-symbol-id='abi_aclprofGetOpAttriValue'/>
    <var-decl name='abi_aclprofGetOpDescSize' type-id='f99b3c09' mangled-name='abi_aclprofGetOpDescSize' visibility='default' elf-symbol-id='abi_aclprofGetOpDescSize'/>
    <var-decl name='abi_aclprofGetOpDuration' type-id='2dd01ffa' mangled-name='abi_aclprofGetOpDuration' visibility='default' elf-symbol-id='abi_aclprofGetOpDuration'/>
    <var-decl name='abi_aclprofGetOpEnd' type-id='2dd01ffa' mangled-name='abi_aclprofGetOpEnd' visibility='default' elf-symbol-id='abi_aclprofGetOpEnd'/>
    <var-decl name='abi_aclprofGetOpFlag' type-id='012c27c7' mangled-name='abi_aclprofGetOpFlag' visibility='default' elf-symbol-id='abi_aclprofGetOpFlag'/>
    <var-decl name='abi_aclprofGetOpName' type-id='91d0c74d' mangled-name='abi_aclprofGetOpName' visibility='default' elf-symbol-id='abi_aclprofGetOpName'/>
    <var-decl name='abi_aclprofGetOpNameLen' type-id='bc035585' mangled-name='abi_aclprofGetOpNameLen' visibility='default' elf-symbol-id='abi_aclprofGetOpNameLen'/>
    <var-decl name='abi_aclprofGetOpNum' type-id='98378bbb' mangled-name='abi_aclprofGetOpNum' visibility='default' elf-symbol-id='abi_aclprofGetOpNum'/>
    <var-decl name='abi_aclprofGetOpStart' type-id='2dd01ffa' mangled-name='abi_aclprofGetOpStart' visibility='default' elf-symbol-id='abi_aclprofGetOpStart'/>
    <var-decl name='abi_aclprofGetOpType' type-id='91d0c74d' mangled-name='abi_aclprofGetOpType' visibility='default' elf-symbol-id='abi_aclprofGetOpType'/>
    <var-decl name='abi_aclprofGetOpTypeLen' type-id='bc035585' mangled-name='abi_aclprofGetOpTypeLen' visibility='default' elf-symbol-id='abi_aclprofGetOpTypeLen'/>
    <var-decl name='abi_aclprofGetStepTimestamp' type-id='aec65728' mangled-name='abi_aclprofGetStepTimestamp' visibility='default' elf-symbol-id='abi_aclprofGetStepTimestamp'/>
    <var-decl name='abi_aclprofGetSupportedFeatures' type-id='68a97e47' mangled-name='abi_aclprofGetSupportedFeatures' visibility='default' elf-symbol-id='abi_aclprofGetSupportedFeatures'/>
    <var-decl name='abi_aclprofGetSupportedFeaturesV2' type-id='68a97e47' mangled-name='abi_aclprofGetSupportedFeaturesV2' visibility='default' elf-symbol-id='abi_aclprofGetSupportedFeaturesV2'/>
    <var-decl name='abi_aclprofInit' type-id='d736266a' mangled-name='abi_aclprofInit' visibility='default' elf-symbol-id='abi_aclprofInit'/>
    <var-decl name='abi_aclprofMark' type-id='b9b212f5' mangled-name='abi_aclprofMark' visibility='default' elf-symbol-id='abi_aclprofMark'/>
    <var-decl name='abi_aclprofMarkEx' type-id='1298df24' mangled-name='abi_aclprofMarkEx' visibility='default' elf-symbol-id='abi_aclprofMarkEx'/>
    <var-decl name='abi_aclprofModelSubscribe' type-id='c032caf3' mangled-name='abi_aclprofModelSubscribe' visibility='default' elf-symbol-id='abi_aclprofModelSubscribe'/>
    <var-decl name='abi_aclprofModelUnSubscribe' type-id='f02a5e83' mangled-name='abi_aclprofModelUnSubscribe' visibility='default' elf-symbol-id='abi_aclprofModelUnSubscribe'/>
    <var-decl name='abi_aclprofMsproftxSwitch' type-id='6c135179' mangled-name='abi_aclprofMsproftxSwitch' visibility='default' elf-symbol-id='abi_aclprofMsproftxSwitch'/>
    <var-decl name='abi_aclprofPop' type-id='1db260e5' mangled-name='abi_aclprofPop' visibility='default' elf-symbol-id='abi_aclprofPop'/>
    <var-decl name='abi_aclprofPrivateMsptiTable' type-id='a84c031d' mangled-name='abi_aclprofPrivateMsptiTable' visibility='default' elf-symbol-id='abi_aclprofPrivateMsptiTable'/>
    <var-decl name='abi_aclprofPush' type-id='b9b212f5' mangled-name='abi_aclprofPush' visibility='default' elf-symbol-id='abi_aclprofPush'/>
    <var-decl name='abi_aclprofRangePop' type-id='1db260e5' mangled-name='abi_aclprofRangePop' visibility='default' elf-symbol-id='abi_aclprofRangePop'/>
    <var-decl name='abi_aclprofRangePushEx' type-id='001b495b' mangled-name='abi_aclprofRangePushEx' visibility='default' elf-symbol-id='abi_aclprofRangePushEx'/>
    <var-decl name='abi_aclprofRangeStart' type-id='48d93ed9' mangled-name='abi_aclprofRangeStart' visibility='default' elf-symbol-id='abi_aclprofRangeStart'/>
    <var-decl name='abi_aclprofRangeStop' type-id='f02a5e83' mangled-name='abi_aclprofRangeStop' visibility='default' elf-symbol-id='abi_aclprofRangeStop'/>
    <var-decl name='abi_aclprofRegisterDeviceCallback' type-id='1db260e5' mangled-name='abi_aclprofRegisterDeviceCallback' visibility='default' elf-symbol-id='abi_aclprofRegisterDeviceCallback'/>
    <var-decl name='abi_aclprofReportStamp' type-id='94b28111' mangled-name='abi_aclprofReportStamp' visibility='default' elf-symbol-id='abi_aclprofReportStamp'/>
    <var-decl name='abi_aclprofSetCategoryName' type-id='35416052' mangled-name='abi_aclprofSetCategoryName' visibility='default' elf-symbol-id='abi_aclprofSetCategoryName'/>
    <var-decl name='abi_aclprofSetConfig' type-id='8069af12' mangled-name='abi_aclprofSetConfig' visibility='default' elf-symbol-id='abi_aclprofSetConfig'/>
    <var-decl name='abi_aclprofSetStampCallStack' type-id='18fac327' mangled-name='abi_aclprofSetStampCallStack' visibility='default' elf-symbol-id='abi_aclprofSetStampCallStack'/>
    <var-decl name='abi_aclprofSetStampCategory' type-id='817f6c77' mangled-name='abi_aclprofSetStampCategory' visibility='default' elf-symbol-id='abi_aclprofSetStampCategory'/>
    <var-decl name='abi_aclprofSetStampPayload' type-id='3235578e' mangled-name='abi_aclprofSetStampPayload' visibility='default' elf-symbol-id='abi_aclprofSetStampPayload'/>
    <var-decl name='abi_aclprofSetStampTagName' type-id='18fac326' mangled-name='abi_aclprofSetStampTagName' visibility='default' elf-symbol-id='abi_aclprofSetStampTagName'/>
    <var-decl name='abi_aclprofSetStampTraceMessage' type-id='18fac327' mangled-name='abi_aclprofSetStampTraceMessage' visibility='default' elf-symbol-id='abi_aclprofSetStampTraceMessage'/>
    <var-decl name='abi_aclprofStart' type-id='cea5d671' mangled-name='abi_aclprofStart' visibility='default' elf-symbol-id='abi_aclprofStart'/>
    <var-decl name='abi_aclprofStop' type-id='cea5d671' mangled-name='abi_aclprofStop' visibility='default' elf-symbol-id='abi_aclprofStop'/>
    <var-decl name='abi_aclprofStr2Id' type-id='b7f0fa97' mangled-name='abi_aclprofStr2Id' visibility='default' elf-symbol-id='abi_aclprofStr2Id'/>
    <var-decl name='abi_aclprofWarmup' type-id='cea5d671' mangled-name='abi_aclprofWarmup' visibility='default' elf-symbol-id='abi_aclprofWarmup'/>
    <var-decl name='abi_aclprofxCreateCounters' type-id='7ba41c65' mangled-name='abi_aclprofxCreateCounters' visibility='default' elf-symbol-id='abi_aclprofxCreateCounters'/>
    <var-decl name='abi_aclprofxCreateStatsSnapshot' type-id='68bb1ba0' mangled-name='abi_aclprofxCreateStatsSnapshot' visibility='default' elf-symbol-id='abi_aclprofxCreateStatsSnapshot'/>
    <var-decl name='abi_aclprofxDestroyCounters' type-id='38267c48' mangled-name='abi_aclprofxDestroyCounters' visibility='default' elf-symbol-id='abi_aclprofxDestroyCounters'/>
    <var-decl name='abi_aclprofxDestroyStatsSnapshot' type-id='4ce06982' mangled-name='abi_aclprofxDestroyStatsSnapshot' visibility='default' elf-symbol-id='abi_aclprofxDestroyStatsSnapshot'/>
    <var-decl name='abi_aclprofxDeviceSubscribe' type-id='c032caf3' mangled-name='abi_aclprofxDeviceSubscribe' visibility='default' elf-symbol-id='abi_aclprofxDeviceSubscribe'/>
    <var-decl name='abi_aclprofxDeviceUnSubscribe' type-id='f02a5e83' mangled-name='abi_aclprofxDeviceUnSubscribe' visibility='default' elf-symbol-id='abi_aclprofxDeviceUnSubscribe'/>
    <var-decl name='abi_aclprofxGetCapturePath' type-id='e5f872ed' mangled-name='abi_aclprofxGetCapturePath' visibility='default' elf-symbol-id='abi_aclprofxGetCapturePath'/>
    <var-decl name='abi_aclprofxGetDeviceCount' type-id='e5a07005' mangled-name='abi_aclprofxGetDeviceCount' visibility='default' elf-symbol-id='abi_aclprofxGetDeviceCount'/>
    <var-decl name='abi_aclprofxGetLastError' type-id='e5f872ed' mangled-name='abi_aclprofxGetLastError' visibility='default' elf-symbol-id='abi_aclprofxGetLastError'/>
    <var-decl name='abi_aclprofxGetLosses' type-id='f8ca6030' mangled-name='abi_aclprofxGetLosses' visibility='default' elf-symbol-id='abi_aclprofxGetLosses'/>
    <var-decl name='abi_aclprofxGetOp' type-id='688a5cd9' mangled-name='abi_aclprofxGetOp' visibility='default' elf-symbol-id='abi_aclprofxGetOp'/>
    <var-decl name='abi_aclprofxGetOpMetrics' type-id='8648da54' mangled-name='abi_aclprofxGetOpMetrics' visibility='default' elf-symbol-id='abi_aclprofxGetOpMetrics'/>
    <var-decl name='abi_aclprofxGetRings' type-id='1e4f5ff8' mangled-name='abi_aclprofxGetRings' visibility='default' elf-symbol-id='abi_aclprofxGetRings'/>
    <var-decl name='abi_aclprofxGetStat' type-id='91f74855' mangled-name='abi_aclprofxGetStat' visibility='default' elf-symbol-id='abi_aclprofxGetStat'/>
    <var-decl name='abi_aclprofxGetStatCount' type-id='6514ccb3' mangled-name='abi_aclprofxGetStatCount' visibility='default' elf-symbol-id='abi_aclprofxGetStatCount'/>
    <var-decl name='abi_aclprofxGetVersion' type-id='e5f872ed' mangled-name='abi_aclprofxGetVersion' visibility='default' elf-symbol-id='abi_aclprofxGetVersion'/>
    <var-decl name='abi_aclprofxListCounterGroups' type-id='231e253e' mangled-name='abi_aclprofxListCounterGroups' visibility='default' elf-symbol-id='abi_aclprofxListCounterGroups'/>
    <var-decl name='abi_aclprofxListCounters' type-id='52f769bb' mangled-name='abi_aclprofxListCounters' visibility='default' elf-symbol-id='abi_aclprofxListCounters'/>
    <var-decl name='abi_aclprofxModulePush' type-id='70487b28' mangled-name='abi_aclprofxModulePush' visibility='default' elf-symbol-id='abi_aclprofxModulePush'/>
    <var-decl name='abi_aclprofxOperatorPush' type-id='6ce42820' mangled-name='abi_aclprofxOperatorPush' visibility='default' elf-symbol-id='abi_aclprofxOperatorPush'/>
    <var-decl name='abi_aclprofxPushWithKey' type-id='ffa96070' mangled-name='abi_aclprofxPushWithKey' visibility='default' elf-symbol-id='abi_aclprofxPushWithKey'/>
    <var-decl name='abi_aclprofxReadCounters' type-id='8190e870' mangled-name='abi_aclprofxReadCounters' visibility='default' elf-symbol-id='abi_aclprofxReadCounters'/>
    <var-decl name='abi_aclprofxRequestBegin' type-id='b982030d' mangled-name='abi_aclprofxRequestBegin' visibility='default' elf-symbol-id='abi_aclprofxRequestBegin'/>
    <var-decl name='abi_aclprofxRequestEnd' type-id='70487b28' mangled-name='abi_aclprofxRequestEnd' visibility='default' elf-symbol-id='abi_aclprofxRequestEnd'/>
    <var-decl name='abi_aclprofxRequestTokens' type-id='d736266b' mangled-name='abi_aclprofxRequestTokens' visibility='default' elf-symbol-id='abi_aclprofxRequestTokens'/>
    <var-decl name='abi_aclprofxResetCounters' type-id='f85046ef' mangled-name='abi_aclprofxResetCounters' visibility='default' elf-symbol-id='abi_aclprofxResetCounters'/>
    <var-decl name='abi_aclprofxSaveFlightRecording' type-id='d66f3d58' mangled-name='abi_aclprofxSaveFlightRecording' visibility='default' elf-symbol-id='abi_aclprofxSaveFlightRecording'/>
    <var-decl name='abi_aclprofxSetOption' type-id='92b87cd7' mangled-name='abi_aclprofxSetOption' visibility='default' elf-symbol-id='abi_aclprofxSetOption'/>
    <var-decl name='abi_aclprofxStampsAreOn' type-id='1db260e5' mangled-name='abi_aclprofxStampsAreOn' visibility='default' elf-symbol-id='abi_aclprofxStampsAreOn'/>
    <var-decl name='abi_aclprofxStartCapture' type-id='70487b28' mangled-name='abi_aclprofxStartCapture' visibility='default' elf-symbol-id='abi_aclprofxStartCapture'/>
    <var-decl name='abi_aclprofxStartControl' type-id='1db260e5' mangled-name='abi_aclprofxStartControl' visibility='default' elf-symbol-id='abi_aclprofxStartControl'/>
    <var-decl name='abi_aclprofxStartCounters' type-id='f85046ef' mangled-name='abi_aclprofxStartCounters' visibility='default' elf-symbol-id='abi_aclprofxStartCounters'/>
    <var-decl name='abi_aclprofxStartFlightRecorder' type-id='70487b28' mangled-name='abi_aclprofxStartFlightRecorder' visibility='default' elf-symbol-id='abi_aclprofxStartFlightRecorder'/>
    <var-decl name='abi_aclprofxStartStats' type-id='1db260e5' mangled-name='abi_aclprofxStartStats' visibility='default' elf-symbol-id='abi_aclprofxStartStats'/>
    <var-decl name='abi_aclprofxStepBegin' type-id='70487b28' mangled-name='abi_aclprofxStepBegin' visibility='default' elf-symbol-id='abi_aclprofxStepBegin'/>
    <var-decl name='abi_aclprofxStepEnd' type-id='1db260e5' mangled-name='abi_aclprofxStepEnd' visibility='default' elf-symbol-id='abi_aclprofxStepEnd'/>
    <var-decl name='abi_aclprofxStepServes' type-id='d736266b' mangled-name='abi_aclprofxStepServes' visibility='default' elf-symbol-id='abi_aclprofxStepServes'/>
    <var-decl name='abi_aclprofxStopCapture' type-id='1db260e5' mangled-name='abi_aclprofxStopCapture' visibility='default' elf-symbol-id='abi_aclprofxStopCapture'/>
    <var-decl name='abi_aclprofxStopControl' type-id='1db260e5' mangled-name='abi_aclprofxStopControl' visibility='default' elf-symbol-id='abi_aclprofxStopControl'/>
    <var-decl name='abi_aclprofxStopCounters' type-id='f85046ef' mangled-name='abi_aclprofxStopCounters' visibility='default' elf-symbol-id='abi_aclprofxStopCounters'/>
    <var-decl name='abi_aclprofxStopFlightRecorder' type-id='1db260e5' mangled-name='abi_aclprofxStopFlightRecorder' visibility='default' elf-symbol-id='abi_aclprofxStopFlightRecorder'/>
    <var-decl name='abi_aclprofxStopStats' type-id='1db260e5' mangled-name='abi_aclprofxStopStats' visibility='default' elf-symbol-id='abi_aclprofxStopStats'/>
    <var-decl name='abi_aclprofxUseCpuAsDevice' type-id='1db260e5' mangled-name='abi_aclprofxUseCpuAsDevice' visibility='default' elf-symbol-id='abi_aclprofxUseCpuAsDevice'/>
    <var-decl name='abi_aclprofxWriteStats' type-id='70487b28' mangled-name='abi_aclprofxWriteStats' visibility='default' elf-symbol-id='abi_aclprofxWriteStats'/>
    <var-decl name='abi_ACL_PROF_ACL_API' type-id='08f5ca17' mangled-name='abi_ACL_PROF_ACL_API' visibility='default' elf-symbol-id='abi_ACL_PROF_ACL_API'/>
    <var-decl name='abi_ACL_PROF_TASK_TIME' type-id='08f5ca18' mangled-name='abi_ACL_PROF_TASK_TIME' visibility='default' elf-symbol-id='abi_ACL_PROF_TASK_TIME'/>
    <var-decl name='abi_ACL_PROF_AICORE_METRICS' type-id='08f5ca23' mangled-name='abi_ACL_PROF_AICORE_METRICS' visibility='default' elf-symbol-id='abi_ACL_PROF_AICORE_METRICS'/>
    <var-decl name='abi_ACL_PROF_AICPU' type-id='08f5ca29' mangled-name='abi_ACL_PROF_AICPU' visibility='default' elf-symbol-id='abi_ACL_PROF_AICPU'/>
    <var-decl name='abi_ACL_PROF_L2CACHE' type-id='08f5ca2a' mangled-name='abi_ACL_PROF_L2CACHE' visibility='default' elf-symbol-id='abi_ACL_PROF_L2CACHE'/>
    <var-decl name='abi_ACL_PROF_HCCL_TRACE' type-id='08f5ca2b' mangled-name='abi_ACL_PROF_HCCL_TRACE' visibility='default' elf-symbol-id='abi_ACL_PROF_HCCL_TRACE'/>
    <var-decl name='abi_ACL_PROF_TRAINING_TRACE' type-id='08f5ca2c' mangled-name='abi_ACL_PROF_TRAINING_TRACE' visibility='default' elf-symbol-id='abi_ACL_PROF_TRAINING_TRACE'/>
    <var-decl name='abi_ACL_PROF_MSPROFTX' type-id='08f5ca2d' mangled-name='abi_ACL_PROF_MSPROFTX' visibility='default' elf-symbol-id='abi_ACL_PROF_MSPROFTX'/>
    <var-decl name='abi_ACL_PROF_RUNTIME_API' type-id='08f5ca2e' mangled-name='abi_ACL_PROF_RUNTIME_API' visibility='default' elf-symbol-id='abi_ACL_PROF_RUNTIME_API'/>
    <var-decl name='abi_ACL_PROF_GE_API_L0' type-id='08f5ca2f' mangled-name='abi_ACL_PROF_GE_API_L0' visibility='default' elf-symbol-id='abi_ACL_PROF_GE_API_L0'/>
    <var-decl name='abi_ACL_PROF_TASK_TIME_L0' type-id='08f5ca19' mangled-name='abi_ACL_PROF_TASK_TIME_L0' visibility='default' elf-symbol-id='abi_ACL_PROF_TASK_TIME_L0'/>
    <var-decl name='abi_ACL_PROF_TASK_MEMORY' type-id='08f5ca1a' mangled-name='abi_ACL_PROF_TASK_MEMORY' visibility='default' elf-symbol-id='abi_ACL_PROF_TASK_MEMORY'/>
    <var-decl name='abi_ACL_PROF_TASK_TIME_L2' type-id='08f5ca1b' mangled-name='abi_ACL_PROF_TASK_TIME_L2' visibility='default' elf-symbol-id='abi_ACL_PROF_TASK_TIME_L2'/>
    <var-decl name='abi_ACL_PROF_OP_ATTR' type-id='08f5ca1c' mangled-name='abi_ACL_PROF_OP_ATTR' visibility='default' elf-symbol-id='abi_ACL_PROF_OP_ATTR'/>
    <var-decl name='abi_ACL_PROF_TASK_TIME_L3' type-id='08f5ca1d' mangled-name='abi_ACL_PROF_TASK_TIME_L3' visibility='default' elf-symbol-id='abi_ACL_PROF_TASK_TIME_L3'/>
    <var-decl name='abi_ACL_PROF_GE_API_L1' type-id='08f5ca1e' mangled-name='abi_ACL_PROF_GE_API_L1' visibility='default' elf-symbol-id='abi_ACL_PROF_GE_API_L1'/>
    <var-decl name='abi_ACL_PROF_API_STATS' type-id='08f5ca1f' mangled-name='abi_ACL_PROF_API_STATS' visibility='default' elf-symbol-id='abi_ACL_PROF_API_STATS'/>
    <var-decl name='abi_ACL_PROF_AICORE_SHAPE' type-id='08f5ca20' mangled-name='abi_ACL_PROF_AICORE_SHAPE' visibility='default' elf-symbol-id='abi_ACL_PROF_AICORE_SHAPE'/>
    <var-decl name='abi_ACL_PROF_MAX_OP_NAME_LEN' type-id='08f5ca21' mangled-name='abi_ACL_PROF_MAX_OP_NAME_LEN' visibility='default' elf-symbol-id='abi_ACL_PROF_MAX_OP_NAME_LEN'/>
    <var-decl name='abi_ACL_PROF_MAX_OP_TYPE_LEN' type-id='08f5ca22' mangled-name='abi_ACL_PROF_MAX_OP_TYPE_LEN' visibility='default' elf-symbol-id='abi_ACL_PROF_MAX_OP_TYPE_LEN'/>
    <var-decl name='abi_ACL_PROF_TENSOR_DATA_SHAPE_LEN' type-id='08f5ca24' mangled-name='abi_ACL_PROF_TENSOR_DATA_SHAPE_LEN' visibility='default' elf-symbol-id='abi_ACL_PROF_TENSOR_DATA_SHAPE_LEN'/>
    <var-decl name='abi_ACL_PROF_EVENT_ATTR_VERSION' type-id='08f5ca25' mangled-name='abi_ACL_PROF_EVENT_ATTR_VERSION' visibility='default' elf-symbol-id='abi_ACL_PROF_EVENT_ATTR_VERSION'/>
    <var-decl name='abi_ACLPROFX_STAT_OPERATOR' type-id='08f5ca26' mangled-name='abi_ACLPROFX_STAT_OPERATOR' visibility='default' elf-symbol-id='abi_ACLPROFX_STAT_OPERATOR'/>
    <var-decl name='abi_ACLPROFX_STAT_RANGE' type-id='08f5ca27' mangled-name='abi_ACLPROFX_STAT_RANGE' visibility='default' elf-symbol-id='abi_ACLPROFX_STAT_RANGE'/>
    <var-decl name='abi_ACLPROFX_STAT_STEP' type-id='08f5ca28' mangled-name='abi_ACLPROFX_STAT_STEP' visibility='default' elf-symbol-id='abi_ACLPROFX_STAT_STEP'/>
    <var-decl name='abi_aclprofxStat_size' type-id='2bcc68c5' mangled-name='abi_aclprofxStat_size' visibility='default' elf-symbol-id='abi_aclprofxStat_size'/>
    <var-decl name='abi_aclprofxStat_name' type-id='d6904267' mangled-name='abi_aclprofxStat_name' visibility='default' elf-symbol-id='abi_aclprofxStat_name'/>
    <var-decl name='abi_aclprofxStat_kind' type-id='424d158e' mangled-name='abi_aclprofxStat_kind' visibility='default' elf-symbol-id='abi_aclprofxStat_kind'/>
    <var-decl name='abi_aclprofxStat_isOverflow' type-id='47749be2' mangled-name='abi_aclprofxStat_isOverflow' visibility='default' elf-symbol-id='abi_aclprofxStat_isOverflow'/>
    <var-decl name='abi_aclprofxStat_count' type-id='eac546d3' mangled-name='abi_aclprofxStat_count' visibility='default' elf-symbol-id='abi_aclprofxStat_count'/>
    <var-decl name='abi_aclprofxStat_meanNs' type-id='0dc203b6' mangled-name='abi_aclprofxStat_meanNs' visibility='default' elf-symbol-id='abi_aclprofxStat_meanNs'/>
    <var-decl name='abi_aclprofxStat_p50Ns' type-id='94852352' mangled-name='abi_aclprofxStat_p50Ns' visibility='default' elf-symbol-id='abi_aclprofxStat_p50Ns'/>
    <var-decl name='abi_aclprofxStat_p99Ns' type-id='914d4e0d' mangled-name='abi_aclprofxStat_p99Ns' visibility='default' elf-symbol-id='abi_aclprofxStat_p99Ns'/>
    <var-decl name='abi_aclprofxStat_maxNs' type-id='f288c12d' mangled-name='abi_aclprofxStat_maxNs' visibility='default' elf-symbol-id='abi_aclprofxStat_maxNs'/>
    <var-decl name='abi_aclprofxOp_size' type-id='5659580a' mangled-name='abi_aclprofxOp_size' visibility='default' elf-symbol-id='abi_aclprofxOp_size'/>
    <var-decl name='abi_aclprofxOp_name' type-id='1decbdd0' mangled-name='abi_aclprofxOp_name' visibility='default' elf-symbol-id='abi_aclprofxOp_name'/>
    <var-decl name='abi_aclprofxOp_type' type-id='4ebdc033' mangled-name='abi_aclprofxOp_type' visibility='default' elf-symbol-id='abi_aclprofxOp_type'/>
    <var-decl name='abi_aclprofxOp_core' type-id='ba3962c0' mangled-name='abi_aclprofxOp_core' visibility='default' elf-symbol-id='abi_aclprofxOp_core'/>
    <var-decl name='abi_aclprofxOp_startNs' type-id='1bdcb102' mangled-name='abi_aclprofxOp_startNs' visibility='default' elf-symbol-id='abi_aclprofxOp_startNs'/>
    <var-decl name='abi_aclprofxOp_durationNs' type-id='cd2ab0a0' mangled-name='abi_aclprofxOp_durationNs' visibility='default' elf-symbol-id='abi_aclprofxOp_durationNs'/>
    <var-decl name='abi_aclprofxOp_modelId' type-id='67fde3f5' mangled-name='abi_aclprofxOp_modelId' visibility='default' elf-symbol-id='abi_aclprofxOp_modelId'/>
    <var-decl name='abi_aclprofxOp_deviceId' type-id='0541a8b4' mangled-name='abi_aclprofxOp_deviceId' visibility='default' elf-symbol-id='abi_aclprofxOp_deviceId'/>
    <var-decl name='abi_aclprofxOp_streamId' type-id='692ec32e' mangled-name='abi_aclprofxOp_streamId' visibility='default' elf-symbol-id='abi_aclprofxOp_streamId'/>
    <var-decl name='abi_aclprofxOp_threadId' type-id='dbbfac8e' mangled-name='abi_aclprofxOp_threadId' visibility='default' elf-symbol-id='abi_aclprofxOp_threadId'/>
    <var-decl name='abi_aclprofxOp_blocks' type-id='25d8d9d5' mangled-name='abi_aclprofxOp_blocks' visibility='default' elf-symbol-id='abi_aclprofxOp_blocks'/>
    <var-decl name='abi_aclprofxOp_mixBlocks' type-id='7103e265' mangled-name='abi_aclprofxOp_mixBlocks' visibility='default' elf-symbol-id='abi_aclprofxOp_mixBlocks'/>
    <var-decl name='abi_aclprofxOp_tensors' type-id='5c2a57e3' mangled-name='abi_aclprofxOp_tensors' visibility='default' elf-symbol-id='abi_aclprofxOp_tensors'/>
    <var-decl name='abi_aclprofxOp_tensorCount' type-id='89819949' mangled-name='abi_aclprofxOp_tensorCount' visibility='default' elf-symbol-id='abi_aclprofxOp_tensorCount'/>
    <var-decl name='abi_aclprofxRings_size' type-id='407b1000' mangled-name='abi_aclprofxRings_size' visibility='default' elf-symbol-id='abi_aclprofxRings_size'/>
    <var-decl name='abi_aclprofxRings_slots' type-id='f5297d92' mangled-name='abi_aclprofxRings_slots' visibility='default' elf-symbol-id='abi_aclprofxRings_slots'/>
    <var-decl name='abi_aclprofxRings_pool' type-id='c9e29b57' mangled-name='abi_aclprofxRings_pool' visibility='default' elf-symbol-id='abi_aclprofxRings_pool'/>
    <var-decl name='abi_aclprofxRings_session' type-id='fd2f2fb3' mangled-name='abi_aclprofxRings_session' visibility='default' elf-symbol-id='abi_aclprofxRings_session'/>
    <var-decl name='abi_aclprofxCounterConfig_size' type-id='d834649f' mangled-name='abi_aclprofxCounterConfig_size' visibility='default' elf-symbol-id='abi_aclprofxCounterConfig_size'/>
    <var-decl name='abi_aclprofxCounterConfig_group' type-id='bd9d8791' mangled-name='abi_aclprofxCounterConfig_group' visibility='default' elf-symbol-id='abi_aclprofxCounterConfig_group'/>
    <var-decl name='abi_aclprofxCounterConfig_metrics' type-id='b9895feb' mangled-name='abi_aclprofxCounterConfig_metrics' visibility='default' elf-symbol-id='abi_aclprofxCounterConfig_metrics'/>
    <var-decl name='abi_aclprofxCounterConfig_metricCount' type-id='f14ca3f1' mangled-name='abi_aclprofxCounterConfig_metricCount' visibility='default' elf-symbol-id='abi_aclprofxCounterConfig_metricCount'/>
    <var-decl name='abi_aclprofxCounterConfig_mode' type-id='f74866a5' mangled-name='abi_aclprofxCounterConfig_mode' visibility='default' elf-symbol-id='abi_aclprofxCounterConfig_mode'/>
    <var-decl name='abi_aclprofxCounterConfig_periodNs' type-id='77e0a418' mangled-name='abi_aclprofxCounterConfig_periodNs' visibility='default' elf-symbol-id='abi_aclprofxCounterConfig_periodNs'/>
    <function-type size-in-bits='64' id='e6351f99'>
      <parameter type-id='90421557'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='f18bced7'/>
      <parameter type-id='bafedebf'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='18cce7b8'/>
    </function-type>
    <function-type size-in-bits='64' id='77579bcb'>
      <return type-id='bb3210e4'/>
    </function-type>
    <function-type size-in-bits='64' id='df40bda3'>
      <parameter type-id='ee31ee44'/>
      <parameter type-id='f18bced7'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='428482f8'/>
    </function-type>
    <function-type size-in-bits='64' id='9efb1a66'>
      <return type-id='72be75f7'/>
    </function-type>
    <function-type size-in-bits='64' id='403dbc71'>
      <return type-id='80f4b756'/>
    </function-type>
    <function-type size-in-bits='64' id='eaafdd92'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='49fd1c44'/>
      <return type-id='80f4b756'/>
    </function-type>
    <function-type size-in-bits='64' id='b24e9ae3'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='8f92235e'/>
      <return type-id='5aa86e48'/>
    </function-type>
    <function-type size-in-bits='64' id='276427e1'>
      <return type-id='90f7e136'/>
    </function-type>
    <function-type size-in-bits='64' id='0964a5a7'>
      <parameter type-id='c5c26a15'/>
      <return type-id='90f7e136'/>
    </function-type>
    <function-type size-in-bits='64' id='b596b7f6'>
      <parameter type-id='bb3210e4'/>
      <parameter type-id='0dcf2463'/>
      <parameter type-id='c3d37d86'/>
      <return type-id='90f7e136'/>
    </function-type>
    <function-type size-in-bits='64' id='470e592b'>
      <parameter type-id='e1119331'/>
      <return type-id='90f7e136'/>
    </function-type>
    <function-type size-in-bits='64' id='ce9671c6'>
      <parameter type-id='e1119331'/>
      <parameter type-id='7408d286'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='90f7e136'/>
    </function-type>
    <function-type size-in-bits='64' id='14dd2a35'>
      <parameter type-id='c894953d'/>
      <return type-id='90f7e136'/>
    </function-type>
    <function-type size-in-bits='64' id='c5e92175'>
      <parameter type-id='ea5a35ad'/>
      <return type-id='90f7e136'/>
    </function-type>
    <function-type size-in-bits='64' id='c6eb3909'>
      <parameter type-id='7bd161b3'/>
      <return type-id='90f7e136'/>
    </function-type>
    <function-type size-in-bits='64' id='7bc0d781'>
      <parameter type-id='e8f9a229'/>
      <parameter type-id='69aa9381'/>
      <return type-id='90f7e136'/>
    </function-type>
    <function-type size-in-bits='64' id='471fbc69'>
      <parameter type-id='89c9b1be'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='1d188c34'/>
      <return type-id='90f7e136'/>
    </function-type>
    <function-type size-in-bits='64' id='5113b296'>
      <parameter type-id='80f4b756'/>
      <return type-id='90f7e136'/>
    </function-type>
    <function-type size-in-bits='64' id='38ffe51e'>
      <parameter type-id='7d3cd834'/>
      <return type-id='90f7e136'/>
    </function-type>
    <function-type size-in-bits='64' id='516018a6'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='3e010062'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='95e97e5e'/>
      <return type-id='90f7e136'/>
    </function-type>
    <function-type size-in-bits='64' id='8bb5e773'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <return type-id='90f7e136'/>
    </function-type>
    <function-type size-in-bits='64' id='57b2c9b9'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='90f7e136'/>
    </function-type>
    <function-type size-in-bits='64' id='e9a6aaf0'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='90f7e136'/>
    </function-type>
    <function-type size-in-bits='64' id='e9a6aaf1'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='8f92235e'/>
      <return type-id='90f7e136'/>
    </function-type>
    <function-type size-in-bits='64' id='c8a3a6ad'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='f0981eed'/>
      <parameter type-id='cf536864'/>
      <parameter type-id='f0981eed'/>
      <return type-id='90f7e136'/>
    </function-type>
    <function-type size-in-bits='64' id='97fd9a2e'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='90f7e136'/>
    </function-type>
    <function-type size-in-bits='64' id='706ca32a'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='c3d37d86'/>
      <return type-id='90f7e136'/>
    </function-type>
    <function-type size-in-bits='64' id='540a3618'>
      <parameter type-id='e3586c0d'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='90f7e136'/>
    </function-type>
    <function-type size-in-bits='64' id='7f739c5d'>
      <parameter type-id='78c01427'/>
      <return type-id='90f7e136'/>
    </function-type>
    <function-type size-in-bits='64' id='f947ad6b'>
      <parameter type-id='78c01427'/>
      <parameter type-id='63e171df'/>
      <return type-id='3ff5601b'/>
    </function-type>
    <function-type size-in-bits='64' id='7876aa71'>
      <parameter type-id='90421557'/>
      <return type-id='90f7e136'/>
    </function-type>
    <function-type size-in-bits='64' id='db7d07ef'>
      <parameter type-id='8f92235e'/>
      <return type-id='3ff5601b'/>
    </function-type>
    <function-type size-in-bits='64' id='9c6b7c2f'>
      <parameter type-id='8f92235e'/>
      <parameter type-id='7bd161b3'/>
      <return type-id='3ff5601b'/>
    </function-type>
    <function-type size-in-bits='64' id='20ce9288'>
      <parameter type-id='8f92235e'/>
      <parameter type-id='80f4b756'/>
      <return type-id='3ff5601b'/>
    </function-type>
    <function-type size-in-bits='64' id='2d4e6714'>
      <parameter type-id='8f92235e'/>
      <parameter type-id='7d3cd834'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='78c01427'/>
      <return type-id='90f7e136'/>
    </function-type>
    <function-type size-in-bits='64' id='0ad6f19f'>
      <parameter type-id='8f92235e'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='cb189bfa'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='78c01427'/>
      <return type-id='90f7e136'/>
    </function-type>
    <function-type size-in-bits='64' id='1358846b'>
      <parameter type-id='8f92235e'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='3ff5601b'/>
    </function-type>
    <function-type size-in-bits='64' id='9efbfb11'>
      <parameter type-id='eaa32e2f'/>
      <return type-id='90f7e136'/>
    </function-type>
    <function-type size-in-bits='64' id='2cdb455c'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='149c6638'/>
      <return type-id='90f7e136'/>
    </function-type>
    <function-type size-in-bits='64' id='2cdb455d'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='8f92235e'/>
      <return type-id='90f7e136'/>
    </function-type>
    <function-type size-in-bits='64' id='29791aec'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='3ff5601b'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='3ff5601b'/>
    </function-type>
    <function-type size-in-bits='64' id='321b8a45'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='90421557'/>
      <return type-id='90f7e136'/>
    </function-type>
    <function-type size-in-bits='64' id='80b387f3'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='8f92235e'/>
      <return type-id='3ff5601b'/>
    </function-type>
    <function-type size-in-bits='64' id='e09144f7'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='90421557'/>
      <return type-id='90f7e136'/>
    </function-type>
    <function-type size-in-bits='64' id='d97f5c6a'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='a53e28ee'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='78c01427'/>
      <return type-id='90f7e136'/>
    </function-type>
    <function-type size-in-bits='64' id='271f736d'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='c3d4ff2b'/>
      <return type-id='90f7e136'/>
    </function-type>
    <function-type size-in-bits='64' id='617b6a21'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='26a90f95'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='90f7e136'/>
    </function-type>
    <function-type size-in-bits='64' id='d9580539'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='78c01427'/>
      <return type-id='90f7e136'/>
    </function-type>
    <function-type size-in-bits='64' id='4219d0ce'>
      <parameter type-id='b054af4b'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='b59d7dce'/>
    </function-type>
    <function-type size-in-bits='64' id='52b6501f'>
      <parameter type-id='89c9b1be'/>
      <return type-id='b59d7dce'/>
    </function-type>
    <function-type size-in-bits='64' id='fe28f463'>
      <parameter type-id='80f4b756'/>
      <return type-id='9c313c2d'/>
    </function-type>
    <function-type size-in-bits='64' id='a82fb7c0'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='8f92235e'/>
      <return type-id='b59d7dce'/>
    </function-type>
    <function-type size-in-bits='64' id='a82fb7c1'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <return type-id='9c313c2d'/>
    </function-type>
    <function-type size-in-bits='64' id='ea01906d'>
      <parameter type-id='bb3210e4'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='2525b4ae'>
      <parameter type-id='e1119331'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='99912660'>
      <parameter type-id='72be75f7'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='e080b0a6'>
      <parameter type-id='8f92235e'/>
      <parameter type-id='0e0733f7'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='c5c76c9c'>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='afb1917e'>
      <return type-id='eaa32e2f'/>
    </function-type>
  </abi-instr>
</abi-corpus>
