; struct cell { char tag; unsigned level[4]; };
; int limit = 7;
; float total(struct cell *restrict p, int n) {
;   float sum = 0;
;   for (int i = 0; i < n; i++) {
;     int n = p->level[i];
;     int scratch[2];
;     sum += twice(n);
;   }
;   return sum;
; }
source_filename = "caf\C3\A9.c"
target datalayout = "e-m:e-i64:64-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

%struct.cell = type { i8, [4 x i32] }

@limit = dso_local global i32 7, align 4, !dbg !30
@table = internal constant { [3 x i8], ptr, double } { [3 x i8] c"a\0A\00", ptr getelementptr inbounds (i8, ptr @limit, i64 2), double 2.500000e+00 }

define dso_local float @total(ptr noalias noundef %p, i32 noundef %n) #0 !dbg !3 {
entry:
  %n.addr = alloca i32, align 4
  %sum = alloca float, align 4
  %i = alloca i32, align 4
  %n1 = alloca i32, align 4
  %scratch = alloca [2 x i32], align 4
    #dbg_value(ptr %p, !10, !DIExpression(), !20)
  store i32 %n, ptr %n.addr, align 4
    #dbg_declare(ptr %n.addr, !11, !DIExpression(), !20)
    #dbg_declare(ptr %sum, !12, !DIExpression(), !21)
  store float 0.000000e+00, ptr %sum, align 4, !dbg !21
    #dbg_declare(ptr %i, !13, !DIExpression(), !23)
  store i32 0, ptr %i, align 4, !dbg !23
  br label %for.cond, !dbg !22

for.cond:                                         ; preds = %for.body, %entry
  %0 = load i32, ptr %i, align 4, !dbg !23
  %1 = load i32, ptr %n.addr, align 4, !dbg !23
  %cmp = icmp slt i32 %0, %1, !dbg !23
  br i1 %cmp, label %for.body, label %for.end, !dbg !22

for.body:                                         ; preds = %for.cond
    #dbg_declare(ptr %n1, !14, !DIExpression(), !24)
  %idxprom = sext i32 %0 to i64, !dbg !24
  %arrayidx = getelementptr inbounds %struct.cell, ptr %p, i64 0, i32 1, i64 %idxprom, !dbg !24
  %2 = load i32, ptr %arrayidx, align 4, !dbg !24, !tbaa !40, !range !45
  store i32 %2, ptr %n1, align 4, !dbg !24
    #dbg_declare(ptr %scratch, !15, !DIExpression(), !24)
  %3 = load i32, ptr %n1, align 4, !dbg !25
  %call = call float @twice(i32 noundef %3), !dbg !25
  %4 = load float, ptr %sum, align 4, !dbg !25
  %add = fadd fast float %4, %call, !dbg !25
  store float %add, ptr %sum, align 4, !dbg !25
  %inc = add nsw i32 %0, 1, !dbg !23
  store i32 %inc, ptr %i, align 4, !dbg !23
  br label %for.cond, !dbg !22, !llvm.loop !46

for.end:                                          ; preds = %for.cond
  %5 = load float, ptr %sum, align 4, !dbg !21
  ret float %5, !dbg !21
}

define internal float @twice(i32 noundef %x) #0 !dbg !6 {
entry:
  %mul = shl nsw i32 %x, 1, !dbg !26
  %conv = sitofp i32 %mul to float, !dbg !26
  ret float %conv, !dbg !26
}

attributes #0 = { nounwind uwtable "target-cpu"="x86-64" }

!llvm.dbg.cu = !{!0}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "caf\C3\A9.c", directory: "/project")
!2 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!3 = distinct !DISubprogram(name: "total", scope: !1, file: !1, line: 3, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!4 = distinct !DILexicalBlock(scope: !3, file: !1, line: 5, column: 3)
!5 = distinct !DILexicalBlock(scope: !4, file: !1, line: 5, column: 31)
!6 = distinct !DISubprogram(name: "twice", scope: !1, file: !1, line: 20, spFlags: DISPFlagDefinition, unit: !0)
!7 = !DIBasicType(name: "float", size: 32, encoding: DW_ATE_float)
!10 = !DILocalVariable(name: "p", arg: 1, scope: !3, file: !1, line: 3, type: !32)
!11 = !DILocalVariable(name: "n", arg: 2, scope: !3, file: !1, line: 3, type: !2)
!12 = !DILocalVariable(name: "sum", scope: !3, file: !1, line: 4, type: !7)
!13 = !DILocalVariable(name: "i", scope: !4, file: !1, line: 5, type: !2)
!14 = !DILocalVariable(name: "n", scope: !5, file: !1, line: 6, type: !2)
!15 = !DILocalVariable(name: "scratch", scope: !5, file: !1, line: 7, type: !16)
!16 = !DICompositeType(tag: DW_TAG_array_type, baseType: !2, size: 64, elements: !{!DISubrange(count: 2)})
!20 = !DILocation(line: 3, column: 35, scope: !3)
!21 = !DILocation(line: 4, column: 9, scope: !3)
!22 = !DILocation(line: 5, column: 3, scope: !4)
!23 = !DILocation(line: 5, column: 12, scope: !4)
!24 = !DILocation(line: 6, column: 13, scope: !5)
!25 = !DILocation(line: 8, column: 9, scope: !5)
!26 = !DILocation(line: 20, scope: !6)
!30 = !DIGlobalVariableExpression(var: !31, expr: !DIExpression())
!31 = distinct !DIGlobalVariable(name: "limit", scope: !0, file: !1, line: 2, type: !2, isDefinition: true)
!32 = !DIDerivedType(tag: DW_TAG_restrict_type, baseType: !33)
!33 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !34, size: 64)
!34 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "cell", size: 160, elements: !{!35})
!35 = !DIDerivedType(tag: DW_TAG_member, name: "level", scope: !34, baseType: !36, size: 128, offset: 32)
!36 = !DICompositeType(tag: DW_TAG_array_type, baseType: !37, size: 128, elements: !{!DISubrange(count: 4)})
!37 = !DIBasicType(name: "unsigned int", size: 32, encoding: DW_ATE_unsigned)
!40 = !{!41, !42, i64 4}
!41 = !{!"cell", !43, i64 0, !42, i64 4}
!42 = !{!"int", !43, i64 0}
!43 = !{!"omnipotent char", !44, i64 0}
!44 = !{!"Simple C/C++ TBAA"}
!45 = !{i32 0, i32 10}
!46 = distinct !{!46, !22, !25, !47}
!47 = !{!"llvm.loop.mustprogress"}
