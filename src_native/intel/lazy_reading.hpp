// Clang reads a precompiled declaration when it is first needed, but two of the JIT's checks go over
// nearly all of them, which takes several times as long as the rest of the compile. With these
// patches they start from the source's own functions, and still see all that those call.
#pragma once

#include <cstdint>

#include "jit_symbols.hpp"

namespace lazy_reading {

// Of Clang's classes, just the members that are used here.
struct Decl;

struct DeclContext {
  void *table;
  uint8_t kind : 7, has_precompiled_members : 1;
};

struct Node {
  Decl *function;
  struct Call {
    Node *callee;
    void *expression;
  } *calls;
  uint32_t call_count;
};

struct Graph {
  char before[40];
  Node *root;  // it calls every other node, in the order of their making
};

inline bool (*traverse_unit)(Graph *, Decl *);
inline bool (*add_function)(Graph *, const Decl *);
inline DeclContext *(*as_context)(const Decl *);
inline Decl *(*as_function)(Decl *);
inline bool (*find_definition)(const Decl *, const Decl *&, bool pending_friends);

// Draws the call graph, in which the JIT looks for recursion and the like.
inline bool traverse_what_is_called(Graph *graph, Decl *unit) {
  DeclContext &context = *as_context(unit);
  if (!context.has_precompiled_members) return traverse_unit(graph, unit);
  context.has_precompiled_members = false;
  const bool result = traverse_unit(graph, unit);
  context.has_precompiled_members = true;
  for (uint32_t i = 0; i < graph->root->call_count; ++i) {
    const Node &node = *graph->root->calls[i].callee;
    const Decl *function = node.call_count ? nullptr : as_function(node.function), *definition;
    if (function && find_definition(function, definition, false)) add_function(graph, definition);
  }
  return result;
}

// This stands for the reading of every precompiled function, to look for errors that were put off
// until it was known to run on a device. A precompiled header keeps no such errors.
inline void read_no_functions(void *, void *) {}

inline void patch(const char *library_path) {
  const JitSymbols symbols(library_path);
  const auto bind = [&](auto *&function, const char *name) {
    function = reinterpret_cast<decltype(+function)>(symbols.find(name).start);
  };
  const auto replace_method = [&](const char *table, auto *theirs, auto *ours) {
    const auto [start, size] = symbols.find(table);
    auto *methods = reinterpret_cast<decltype(ours) *>(start);
    jit_files::make_writable(start, size);
    std::replace(methods, methods + size / sizeof *methods, theirs, ours);
  };
  bind(traverse_unit, "_ZN5clang30DynamicRecursiveASTVisitorBaseILb0EE"
                      "27TraverseTranslationUnitDeclEPNS_19TranslationUnitDeclE");
  bind(add_function, "_ZN5clang9CallGraph17VisitFunctionDeclEPNS_12FunctionDeclE");
  bind(as_context, "_ZN5clang4Decl17castToDeclContextEPKS0_");
  bind(as_function, "_ZN5clang4Decl13getAsFunctionEv");
  bind(find_definition, "_ZNK5clang12FunctionDecl9isDefinedERPKS0_b");
  replace_method("_ZTVN5clang9CallGraphE", traverse_unit, traverse_what_is_called);

  void (*read_functions)(void *, void *);
  bind(read_functions, "_ZThn24_N5clang9ASTReader32ReadDeclsToCheckForDeferredDiags"
                       "ERN4llvm14SmallSetVectorIPNS_4DeclELj4EEE");
  replace_method("_ZTVN5clang9ASTReaderE", read_functions, read_no_functions);
}

}  // namespace lazy_reading
