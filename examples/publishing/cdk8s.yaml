language: typescript
app: npx ts-node -T main.ts
