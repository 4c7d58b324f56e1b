// To find recursion and the like, the JIT draws a call graph of the whole translation unit. That
// reads in every declaration of a precompiled header, which takes several times as long as the rest
// of the compile. With this patch the graph has the unit's own functions, and all that they call.
#pragma once

#include <cstdint>

#include "jit_symbols.hpp"

namespace call_graph {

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

inline void narrow(const char *library_path) {
  const JitSymbols symbols(library_path);
  const auto bind = [&](auto *&function, const char *name) {
    function = reinterpret_cast<decltype(+function)>(symbols.find(name).start);
  };
  bind(traverse_unit, "_ZN5clang30DynamicRecursiveASTVisitorBaseILb0EE"
                      "27TraverseTranslationUnitDeclEPNS_19TranslationUnitDeclE");
  bind(add_function, "_ZN5clang9CallGraph17VisitFunctionDeclEPNS_12FunctionDeclE");
  bind(as_context, "_ZN5clang4Decl17castToDeclContextEPKS0_");
  bind(as_function, "_ZN5clang4Decl13getAsFunctionEv");
  bind(find_definition, "_ZNK5clang12FunctionDecl9isDefinedERPKS0_b");
  const auto [start, size] = symbols.find("_ZTVN5clang9CallGraphE");
  auto *methods = reinterpret_cast<decltype(traverse_unit) *>(start);
  jit_files::make_writable(start, size);
  std::replace(methods, methods + size / sizeof *methods, traverse_unit, &traverse_what_is_called);
}

}  // namespace call_graph
