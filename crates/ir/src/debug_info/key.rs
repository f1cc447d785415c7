//! The keys of all fields of debug-info nodes.

use crate::keyword_enum;

keyword_enum! {
    pub enum Key {
        Align = "align", Allocated = "allocated", Annotations = "annotations", ApiNotes = "apinotes", Arg = "arg",
        Associated = "associated", AtomGroup = "atomGroup", AtomRank = "atomRank", Attributes = "attributes",
        BaseType = "baseType", Bias = "bias", BitStride = "bitStride", Cc = "cc", Checksum = "checksum",
        ChecksumKind = "checksumkind", Column = "column", ConfigMacros = "configMacros",
        ContainingType = "containingType", CoroSuspendIdx = "coroSuspendIdx", Count = "count",
        DataLocation = "dataLocation", DataSize = "dataSize", DebugInfoForProfiling = "debugInfoForProfiling",
        Declaration = "declaration", Defaulted = "defaulted", Denominator = "denominator", Directory = "directory",
        Discriminator = "discriminator", DwarfAddressSpace = "dwarfAddressSpace", DwoId = "dwoId",
        Elements = "elements", EmissionKind = "emissionKind", Encoding = "encoding", Entity = "entity",
        EnumKind = "enumKind", Enums = "enums", ExportSymbols = "exportSymbols", Expr = "expr",
        ExtraData = "extraData", Factor = "factor", File = "file", Filename = "filename", Flags = "flags",
        Getter = "getter", Globals = "globals", Header = "header", Identifier = "identifier", Imports = "imports",
        IncludePath = "includePath", InlinedAt = "inlinedAt", IsArtificial = "isArtificial", IsDecl = "isDecl",
        IsDefinition = "isDefinition", IsImplicitCode = "isImplicitCode", IsLocal = "isLocal",
        IsOptimized = "isOptimized", IsUnsigned = "isUnsigned", KeyInstructions = "keyInstructions", Kind = "kind",
        Language = "language", Line = "line", LinkageName = "linkageName", LowerBound = "lowerBound",
        Macros = "macros", Name = "name", NameTableKind = "nameTableKind", Nodes = "nodes",
        NumExtraInhabitants = "num_extra_inhabitants", Numerator = "numerator", Offset = "offset",
        Operands = "operands", Producer = "producer",
        PtrAuthAuthenticatesNullValues = "ptrAuthAuthenticatesNullValues",
        PtrAuthExtraDiscriminator = "ptrAuthExtraDiscriminator",
        PtrAuthIsAddressDiscriminated = "ptrAuthIsAddressDiscriminated", PtrAuthIsaPointer = "ptrAuthIsaPointer",
        PtrAuthKey = "ptrAuthKey", RangesBaseAddress = "rangesBaseAddress", Rank = "rank",
        RetainedNodes = "retainedNodes", RetainedTypes = "retainedTypes", RuntimeLang = "runtimeLang",
        RuntimeVersion = "runtimeVersion", Scope = "scope", ScopeLine = "scopeLine", Sdk = "sdk", Setter = "setter",
        Size = "size", Source = "source", SourceLanguageName = "sourceLanguageName",
        SourceLanguageVersion = "sourceLanguageVersion", Specification = "specification", SpFlags = "spFlags",
        SplitDebugFilename = "splitDebugFilename", SplitDebugInlining = "splitDebugInlining", Stride = "stride",
        StringLength = "stringLength", StringLengthExpression = "stringLengthExpression",
        StringLocationExpression = "stringLocationExpression", Sysroot = "sysroot", Tag = "tag",
        TargetFuncName = "targetFuncName", TemplateParams = "templateParams", ThisAdjustment = "thisAdjustment",
        ThrownTypes = "thrownTypes", Type = "type", Types = "types", Unit = "unit", UpperBound = "upperBound",
        Value = "value", Var = "var", VirtualIndex = "virtualIndex", VtableHolder = "vtableHolder",
    }
}
